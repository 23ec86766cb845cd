"""The tests that a change may break, for a terminal."""

from itertools import groupby

from forge_analyzers.base.text import count
from forge_analyzers.predict.impact import Impact
from forge_analyzers.predict.records import Place, Prediction
from forge_hooks.output.terminal import paint, percent

_MAX_TESTS = 8
_MAX_PLACES = 5
_LIKELY_SHARE = 0.2  # of the best score; below it a test is only counted


def render_impact(impact: Impact) -> str:
    blocks = [_headline(impact)]
    if impact.tests:
        blocks.append(render_predictions(impact.tests))
    if impact.unreached and impact.test_files:
        blocks.append(_unreached(impact.unreached))
    return "\n\n".join(blocks)


def render_predictions(tests: list[Prediction]) -> str:
    """The likely few by file, a shared reason said once; and a count of the rest."""
    shown = [test for test in tests[:_MAX_TESTS] if test.score >= tests[0].score * _LIKELY_SHARE]
    lines = []
    for path in dict.fromkeys(test.path for test in shown):
        lines.append(paint(path, "bold"))
        for why, group in groupby((t for t in shown if t.path == path), key=lambda t: t.why):
            lines += [f"  {_chance(t.score)}  {paint(t.name or 'the whole file')}" for t in group]
            lines.append(f"        {paint('↳ ' + why, 'dim')}")
    if rest := tests[len(shown) :]:
        more = f"and {_amount(rest)}, at {percent(rest[0].score)} or less"
        lines += ["", paint(f"{more}; `forge tests --json` lists all", "dim")]
    return "\n".join(lines)


def _headline(impact: Impact) -> str:
    if not impact.edited:
        return f"{paint('no tests to run', 'green', 'bold')}  no code has changed"
    names = [*dict.fromkeys(place.path for place in impact.edited)]
    one = impact.edited[0].symbol if len(impact.edited) == 1 else None
    edited = paint(f"from {count(len(names), 'file') if names[1:] else one or names[0]}", "dim")
    if not impact.tests:
        found = "no test is affected" if impact.test_files else "no tests found in this repository"
        return f"{paint(found, 'yellow', 'bold')}  {edited}"
    files = len({test.path for test in impact.tests})
    within = f"in {files:,} of {count(max(impact.test_files, files), 'test file')}"
    return f"{paint(_amount(impact.tests) + ' may break', 'bold')}, {within}  {edited}"


def _amount(tests: list[Prediction]) -> str:
    whole = sum(test.name is None for test in tests)
    amounts = ((len(tests) - whole, "test"), (whole, "whole file"))
    return " and ".join(count(number, noun) for number, noun in amounts if number)


def _unreached(places: list[Place]) -> str:
    lines = [paint("No test reaches", "yellow", "bold")]
    lines += [f"  {render_place(place)}" for place in places[:_MAX_PLACES]]
    if len(places) > _MAX_PLACES:
        lines.append(paint(f"  and {len(places) - _MAX_PLACES:,} more", "dim"))
    return "\n".join(lines)


def render_place(place: tuple[str, int | None, str | None]) -> str:
    path, line, symbol = place
    return f"{paint(f'{path}:{line}' if line else path)}  {paint(symbol or '', 'dim')}".rstrip()


def _chance(score: float) -> str:
    colour = "red" if score >= 0.5 else "yellow" if score >= 0.2 else "dim"
    return paint(f"{percent(score):>4}", colour)
