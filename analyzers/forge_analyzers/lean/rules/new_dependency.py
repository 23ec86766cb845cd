"""A package added to a manifest, which the task does not mention.

One line brings in a stranger's code, licence and release schedule for good. That is a decision for
the project, and easy to miss. For "pad the invoice number to six digits":

    +    "left-pad": "^1.3.0",    <- `padStart` would do

It reads the manifests of Python, JavaScript, Go, Rust, Java, Ruby, PHP, .NET and Swift. A package
is left alone if the task asks for a library, the repository already has it, or the manifest starts
a new project. The task may want it in other words, so this is a guess.
"""

from collections.abc import Iterator

from forge_analyzers.base.text import listed
from forge_analyzers.lean.parsed import ParsedChange
from forge_analyzers.lean.report import Hit
from forge_analyzers.lean.rules import hit_at


def check(parsed: ParsedChange) -> Iterator[Hit]:
    # One that the task rules out is no guess, and so `unasked-addition` reports it.
    dependencies = (added for added in parsed.additions if added.kind == "dependency")
    new = [added for added in dependencies if not (added.asked or added.forbidden)]
    if new:
        first, names = new[0], [*dict.fromkeys(added.name for added in new)]
        noun = "dependency" if len(names) == 1 else "dependencies"
        message = f"new {noun} {listed(names)}, which the task does not mention"
        step = "use what the project already has, or say in the task why this is needed"
        yield hit_at(first.file, first.line, message, step)._replace(symbol=None)
