"""What `forge prove` showed, for a terminal, and the phrases that a review shares."""

from collections import Counter
from collections.abc import Sequence

from forge_analyzers.actions.prove.proof import BlamedFailure, Part, Proof
from forge_analyzers.base.text import clip, count, listed
from forge_analyzers.evidence.runs import test_label
from forge_hooks.output.terminal import paint

_MAX_DEFINITIONS = 8
_MAX_ROWS = 4
_WIDTH = 84
_CONTEXT = 20  # characters
_SIGNS = {"+": "green", "-": "red"}
_CAUSES = {
    "change": ("The change breaks", "red"),
    "base": ("Already failing on the base", "dim"),
    "flaky": ("Flaky: failed, then passed on the same code", "yellow"),
}
_ON_THE_BASE = {
    "fails": "failing",
    "cannot-load": "unable to load",
    "passes": "passing",
    "unknown": "with no result",
}


def render_proof(proof: Proof) -> str:
    state, colour, detail = headline(proof)
    blocks = [
        [f"{paint(state, colour, 'bold')}  {paint(detail)}"],
        *_unnoticed([part for part in proof.parts_that_are("unnoticed") if not part.minor]),
        *(_failures(proof.failures, cause) for cause in _CAUSES),
        [paint(warning, "yellow") for warning in warnings(proof)],
        [paint(remark, "dim") for remark in _remarks(proof)],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block)


def headline(proof: Proof) -> tuple[str, str, str]:
    """A state, its colour and a detail."""
    of_all = f"of {count(len(proof.parts), 'part')}"
    noticed, needed = (len(proof.parts_that_are(state)) for state in ("noticed", "needed"))
    if proof.reason:
        return "unknown", "yellow", proof.reason
    if unnoticed := proof.parts_that_are("unnoticed"):
        colour = "yellow" if all(part.minor for part in unnoticed) else "red"
        return "no test notices", colour, f"{len(unnoticed)} {of_all}, each taken out in turn"
    if caused := [failure for failure in proof.failures if failure.cause == "change"]:
        return "failing", "red", f"the change breaks {count(len(caused), 'test')}"
    if not proof.parts and not proof.stopped:
        return "nothing to take out", "dim", "the change edits no logic"
    if noticed and noticed == len(proof.parts):
        return "held", "green", f"a test notices {noticed} {of_all}"
    if noticed and noticed + needed == len(proof.parts):
        rest = f"without the other {needed} the code does not load, which proves little"
        return "partly shown", "yellow", f"a test notices {noticed} {of_all}; {rest}"
    if needed and needed == len(proof.parts):
        return "not shown", "yellow", "it is all new code, without which the tests cannot load"
    return "not shown", "yellow", f"a test is known to notice {noticed or 'none'} {of_all}"


def warnings(proof: Proof) -> list[str]:
    found = [
        f"Loosened: {test_label(test.path, test.name)} fails on the change as it was written before"
        for test in proof.tests
        if test.loosened
    ]
    if proof.parts and proof.tests and all(test.before == "passes" for test in proof.tests):
        found.append("Every new or edited test also passes without the change")
    return found[:_MAX_ROWS]


def review_lines(proof: Proof) -> list[str]:
    state, _, detail = headline(proof)
    worst = [*dict.fromkeys(map(_named, proof.parts_that_are("unnoticed")))]
    said = f"{state} the change to {listed(worst)}" if worst else f"{state}; {detail}"
    unfinished = " (it was stopped early)" if proof.stopped else ""
    return [f"forge prove{unfinished}: {said}", *warnings(proof)[:1]]


def of_hunk(tried: Sequence[Part], path: str, lines: range) -> tuple[str, str] | None:
    """A tone and its words, for the parts that lie in a hunk."""
    parts = [p for p in tried if p.path == path and p.start < lines.stop and p.end >= lines.start]
    if any(part.state == "unnoticed" for part in parts):
        return "bad", "no test notices"
    if tests := [
        name.partition("::")[2] or name for part in parts for name in part.missed_by or ()
    ]:
        return "good", f"noticed by {listed([clip(name, 60) for name in tests], 1)}"
    return None


def _unnoticed(parts: list[Part]) -> list[list[str]]:
    definitions: dict[tuple[str, str | None], list[Part]] = {}
    for part in parts:
        definitions.setdefault((part.path, part.symbol), []).append(part)
    blocks, width = [], max((len(_lines(part)) for part in parts), default=0)
    for (path, symbol), own in [*definitions.items()][:_MAX_DEFINITIONS]:
        shown = sorted(own[:_MAX_ROWS], key=lambda part: part.start)
        block = [f"{paint(symbol or 'top level', 'bold')}  {paint(f'{path}:{shown[0].start}')}"]
        block += [line for part in shown for line in _quoted(part, _lines(part).rjust(width))]
        blocks.append(block + _more(len(own) - len(shown), "  "))
    rest = sum(map(len, [*definitions.values()][_MAX_DEFINITIONS:]))
    step = "Next: add a test that fails without each of these, unless it only rewrites code"
    return [*blocks, [*_more(rest, ""), paint(step, "cyan")] if parts else []]


def _failures(failures: Sequence[BlamedFailure], cause: str) -> list[str]:
    own = [failure for failure in failures if failure.cause == cause]
    lines = [paint(*_CAUSES[cause], "bold")] if own else []
    for failure in own[:_MAX_ROWS]:
        is_file = failure.name == failure.path
        lines.append(f"  {paint(test_label(failure.path, None if is_file else failure.name))}")
        if cause == "change":
            lines += [f"    {paint(clip(failure.error, _WIDTH), 'dim')}"] * bool(failure.error)
            for part in failure.parts[:_MAX_ROWS]:
                lines += _quoted(part, f"  ↳ {_place(part)}")
    return lines + _more(len(own) - _MAX_ROWS, "  ")


def _remarks(proof: Proof) -> list[str]:
    remarks = []
    if minor := [part for part in proof.parts_that_are("unnoticed") if part.minor]:
        remarks.append(f"Text or data that no test notices: {listed([*map(_place, minor)])}")
    unknown = proof.parts_that_are("unknown") if not proof.reason else []
    blamed = {part[:3] for failure in proof.failures for part in failure.parts}
    unknown = [part for part in unknown if not (part.reason and part[:3] in blamed)]
    for reason in [*dict.fromkeys(part.reason for part in unknown if part.reason)][:_MAX_ROWS]:
        places = [_place(part) for part in unknown if part.reason == reason]
        remarks.append(f"Unknown, as {reason}: {listed(places, 2)}")
    if proof.stopped:
        untried = count(sum(part.reason is None for part in unknown), "part")
        time_is_up = f"Time was up with {untried} untried; --seconds gives more"
        remarks.append(time_is_up if proof.stopped == "time" else f"Stopped with {untried} untried")
    remarks += [note[0].upper() + note[1:] for note in proof.notes]
    states = Counter(part.state for part in proof.parts)
    tally = {"noticed by a test": states["noticed"], "needed to load": states["needed"]}
    if any(tally.values()) and (states["unnoticed"] or states["unknown"]):
        remarks.append(f"Parts: {', '.join(f'{n} {what}' for what, n in tally.items() if n)}")
    before = Counter[str](test.before for test in proof.tests)
    if before.keys() - {"unknown"}:
        outcomes = (f"{before[key]} {word}" for key, word in _ON_THE_BASE.items() if before[key])
        remarks.append(f"New and edited tests on the base: {', '.join(outcomes)}")
    cost = f"{count(proof.runs, 'run')} in a scratch copy, {proof.seconds:.0f} s"
    return remarks + [cost] * bool(proof.runs)


def _quoted(part: Part, label: str) -> list[str]:
    """Of two long lines, the start that they share gives way to where they differ."""
    labels, texts = (label, " " * len(label)), [line[2:] for line in part.quote]
    if len(texts) == 2 and max(map(len, texts)) > _WIDTH:
        differs = next((n for n, (a, b) in enumerate(zip(*texts, strict=False)) if a != b), 0)
        shared = texts[0].rfind(" ", 0, max(differs - _CONTEXT, 0)) + 1
        texts = [f"… {text[shared:]}" for text in texts] if shared else texts
    return [
        f"  {paint(lead, 'dim')}  {paint(f'{line[0]} {clip(text, _WIDTH)}', _SIGNS[line[0]])}"
        for lead, line, text in zip(labels, part.quote, texts, strict=False)
    ]


def _lines(part: Part) -> str:
    return f"{part.start}-{part.end}" if part.end > part.start else str(part.start)


def _place(part: Part) -> str:
    return f"{part.path}:{part.start}" if part.start else part.path


def _named(part: Part) -> str:
    return f"{part.symbol} in {part.path}" if part.symbol else _place(part)


def _more(number: int, indent: str) -> list[str]:
    return [paint(f"{indent}and {number:,} more; --json lists all", "dim")] if number > 0 else []
