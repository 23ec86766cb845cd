"""One report for the start or the middle of a task."""

from typing import NamedTuple

from forge_analyzers.base.errors import ForgeError, Unmeasurable
from forge_analyzers.base.journal import Journal
from forge_analyzers.base.redaction import redact
from forge_analyzers.evidence.loops import Loop, current_loop
from forge_analyzers.lean.report import Footprint
from forge_analyzers.lean.scope.ask import Ask
from forge_analyzers.lean.scope.vocabulary import Vocabulary
from forge_analyzers.predict.records import Place, Prediction, Progress
from forge_analyzers.predict.targets import places_in_task
from forge_analyzers.session.work import Work
from forge_analyzers.task.task import read_task

_MAX_TARGETS = 20


class Minimality(NamedTuple):
    footprint: Footprint


class Outlook(NamedTuple):
    predictedTests: list[Prediction]  # spelt as the JSON contract spells it


class Substrate(NamedTuple):
    task: str
    references: list[Place]  # the files and definitions that the task refers to
    impact: Outlook
    minimality: Minimality
    loop: Loop


def substrate(work: Work, task: str | None, progress: Progress | None = None) -> Substrate:
    text, _ = work.task(task)
    if text is None:
        raise ForgeError("usage", 'there is no task; give one: forge substrate "<task>"')
    footprint = work.lean(text if task else None)
    references, for_task = tests_for_task(work, text, progress)
    if not references and (read := read_task(text)):
        # Nothing is written as code, so "fix tax" may still mean the function of that name.
        ask = Ask(read, Vocabulary([]))
        words = " ".join(f"`{ask.spelling[word]}`" for word in sorted(ask.subject))
        references, for_task = tests_for_task(work, words, progress)
    try:
        for_change = work.tests(progress=progress).tests if footprint.stats.files else []
    except Unmeasurable:
        for_change = []
    loop = current_loop(work.repo.root, Journal(work.repo.git_dir), work.session)
    outlook = Outlook(for_change or for_task)
    return Substrate(redact(text), references, outlook, Minimality(footprint), loop)


def tests_for_task(
    work: Work, text: str, progress: Progress | None = None
) -> tuple[list[Place], list[Prediction]]:
    """What the text refers to, and the tests that an edit there would break."""
    places = places_in_task(work.repo, text, progress)
    # In "fix total() in cart.py", the file only says where the function is.
    precise = {place.path for place in places if place.line}
    targets = [
        f"{path}::{symbol}" if symbol else path
        for path, _, symbol in places[:_MAX_TARGETS]
        if symbol or path not in precise
    ]
    return places, work.tests(targets, progress).tests if targets else []
