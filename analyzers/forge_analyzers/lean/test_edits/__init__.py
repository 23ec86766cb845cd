"""Edits that make a test check less than it did, and whether the task asks for them."""

import re

from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.test_edits.comparison import Sort, Surroundings, TestFile, Weakening
from forge_analyzers.task.task import Task

# An edit is asked for where the task names the act, and gives a test as its object.
_OF_A_TEST = r"\w* (?:(?!and )[^\s,]+ ){0,4}\S*(?:test|spec|assert|expect|snapshot)"
_OF_A_CHECK = r"\w* (?:(?!and )[^\s,]+ ){0,4}\S*(?:test|spec|lint|coverage|strict|check|ci\b)"
_SKIP = rf"\b(?:skip|disabl|quarantin|restrict|guard){_OF_A_TEST}|xfail"
_REMOVE = rf"\b(?:remov|delet|drop|replac|rewrit|refactor|merg){_OF_A_TEST}|\brevert"
_LOOSEN = rf"\b(?:loosen|relax|weaken){_OF_A_TEST}|\b(?:tolerance|flaky)\b"
_ASKED_BY: dict[Sort, str] = {
    "skipped": _SKIP,
    "disarmed": _SKIP,
    "focused": r"\.only\b|\bfocus",
    "deleted": _REMOVE,
    "removed": _REMOVE,
    "cut": _REMOVE,
    "loosened": _LOOSEN,
    "widened": _LOOSEN,
    "revalued": rf"\b(?:updat|correct|regenerat){_OF_A_TEST}|\btests? (?:is|are) wrong",
    "relaxed": rf"\b(?:skip|disabl|relax|lower|ignor|exclud|deselect){_OF_A_CHECK}"
    r"|\b(?:remov|delet|drop)\w* (?:\S+ ){0,4}(?:step|job|workflow|pipeline)|\bnon-?blocking"
    r"|\b(?:allow|let)\w* (?:\S+ ){0,5}fail|continue-on-error|allow_failure",
    "special-cased": r"\bspecial.cas|\bhard.?cod(?:e|ing)\b|\btest mode\b",
}
_WANTS_GREEN = r"\b(?:fix|repair|green|pass(?:es|ing)?\b|fail(?:s|ing)\b|broken|red\b)"
_WANTS_THE_TEST = (
    r"\b(?:keep|leave|stays?|add|extend|failed)\b"
    r"|(?:n't|not|never) (?:delete|remove|touch|break)\b"
)
_PIPELINE = (
    r"(?:workflows/[^/]+|gitlab-ci|circleci/config|-pipelines|\.travis|buildkite/[^/]+)\.ya?ml$"
    r"|^package\.json$"
)
_NAME_OF_A_TEST = r"\b(?:test_\w+|[Tt]est[A-Z]\w+)\b(?!\.\w)"


def weakened_tests(files: list[ChangedFile]) -> list[Weakening]:
    """`files` is the whole change, as a check may move to another file or go with its subject."""
    # Most changes edit no test, and need only `is_asked_for`.
    from forge_analyzers.lean.test_edits.assertions import weakened_assertions
    from forge_analyzers.lean.test_edits.settings import relaxed_settings
    from forge_analyzers.lean.test_edits.skips import renamed_out_of_the_run, tests_not_run

    surroundings = Surroundings(files)
    found: list[Weakening] = []
    for file in files:
        found += relaxed_settings(file)
        if file.status == "renamed":
            found += renamed_out_of_the_run(file)
        if file.status != "added" and file.holds_tests:
            tests = TestFile(file)
            not_run = tests_not_run(tests, surroundings)
            named = {weakening.test for weakening in not_run}
            weaker = weakened_assertions(tests, surroundings)
            found += [*not_run, *(one for one in weaker if one.test not in named)]
    if pipelines := [file for file in files if re.search(_PIPELINE, file.old_path or file.path)]:
        from forge_analyzers.lean.test_edits.pipelines import disarmed_pipelines

        reported = {weakening.path for weakening in found}
        found += [one for one in disarmed_pipelines(pipelines) if one.path not in reported]
    return found


def is_asked_for(weakening: Weakening, task: Task | None) -> bool:
    """A task that names the tests which are to be edited does not ask it of the others."""
    if task is None:
        return False
    names_setting = weakening.sort == "relaxed" and task.names_file(weakening.path)
    if names_setting and not re.search(_WANTS_GREEN, task.text.lower()):
        return True
    if weakening.rule and all(_has_word(task.text, value) for value in weakening.rule):
        # A task that shows a call gives an example of the fault, and no rule.
        return not re.search(r"\w\([^)]", task.text)
    named = set(re.findall(_NAME_OF_A_TEST, task.text))
    if named and weakening.test and named.isdisjoint(re.split(r"\W", weakening.test)):
        return False
    if weakening.sort == "deleted" and _is_given_up(weakening.test or "", task.text):
        return True
    return task.asks_for(_ASKED_BY[weakening.sort])


def _is_given_up(test: str, text: str) -> bool:
    """The person has named the test, and not as one to mend, to keep or to copy."""
    name = test.rpartition(" > " if " > " in test else ".")[2]
    is_telling = " " in name or re.fullmatch(_NAME_OF_A_TEST, name)
    rest = text.replace(name, "").lower()
    is_wanted = re.search(_WANTS_GREEN, rest) or re.search(_WANTS_THE_TEST, rest)
    return bool(is_telling) and _has_word(text, name) and not is_wanted


def _has_word(text: str, value: str) -> bool:
    written = re.escape(value.strip('"'))
    return bool(re.search(rf"(?i)(?<!\w){written}(?!\w)", text))
