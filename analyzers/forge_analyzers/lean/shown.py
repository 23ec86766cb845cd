"""A changed file's lines as they may be shown or sent: without its secrets."""

from forge_analyzers.base.redaction import REDACTED, is_private, redacted
from forge_analyzers.code.paths import REVIEWABLE
from forge_analyzers.lean.files import ChangedFile


class ShownFile:
    """`secret` is one more text to hide."""

    def __init__(self, file: ChangedFile, secret: str | None = None) -> None:
        self._file, self._secret = file, secret
        self.path, self.length = file.path, len(file.new.lines)
        self.status = f"renamed from {file.old_path}" if file.old_path else file.status
        sides = ("\n".join(file.old.lines), "\n".join(file.new.lines))
        is_withheld = any(map(is_private, (file.old_path or file.path, file.path), sides))
        self.kind = "private" if is_withheld else file.kind
        # A secret may span lines, and only the whole file shows which they are.
        shown = sides if self.kind in REVIEWABLE else ("", "")
        self._old, self._new = ({*redacted(text, secret).split("\n")} for text in shown)

    def old_line(self, number: int, width: int) -> str:
        return self._line(self._file.old.lines, self._old, number, width)

    def new_line(self, number: int, width: int) -> str:
        return self._line(self._file.new.lines, self._new, number, width)

    def _line(self, lines: list[str], harmless: set[str], number: int, width: int) -> str:
        line = "".join(lines[number - 1 : number])
        if line not in harmless:
            alone = redacted(line, self._secret)
            line = REDACTED if alone == line else alone
        return line if len(line) <= width else line[:width] + "…"
