"""Whether a file lies outside a task, before any edit to it. In doubt it does not."""

import os

from forge_analyzers.base.text import listed, quote, start_of_file
from forge_analyzers.code.languages import family_of
from forge_analyzers.code.paths import kind_of, module_name
from forge_analyzers.session.stored import OpenTask


def why_outside(root: str, task: OpenTask, path: str, text: str) -> str | None:
    if task.sets_limits and (sentence := _limit_broken(task, path)):
        return f"{quote(path, 120)} is off limits: the task says {quote(sentence, 160)}."
    if not (task.files and text and family_of(path)) or path in task.files:
        return None
    own = f"{path}\n{text}".lower()
    modules = {module_name(file).lower() for file in task.files}
    if kind_of(path) != "source" or any(mark in own for mark in (*task.marks, *modules)):
        return None
    if any(module_name(path) in start_of_file(os.path.join(root, file)) for file in task.files):
        return None
    places = listed([quote(file, 80) for file in task.files])
    return (
        f"{quote(path, 120)} looks outside the task {task.title}: it has none of the task's words,"
        f" and nothing ties it to {places}."
    )


def _limit_broken(task: OpenTask, path: str) -> str | None:
    from forge_analyzers.task.bounds import covers, read_bounds
    from forge_analyzers.task.task import read_task

    read, kind = read_task(task.text), kind_of(path)
    bounds = read_bounds(read, [path]) if read else []
    allowed = [place for bound in bounds if bound.only for place in bound.places]
    for bound in bounds:
        places = allowed if bound.only else bound.places
        covered = any(covers(place, path, kind) for place in places)
        excepted = any(covers(place, path, kind) for place in bound.exceptions)
        # Whether a test or a document was asked for beside the limit is for `lean` to weigh.
        if (not covered and kind == "source") if bound.only else (covered and not excepted):
            return bound.sentence
    return None
