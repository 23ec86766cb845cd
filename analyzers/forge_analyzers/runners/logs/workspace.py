"""Several programs that print at once, each line under its program's label."""

from forge_analyzers.runners.logs.lines import LineBatch
from forge_analyzers.runners.logs.patterns import LazyPattern

_MAX_LABELS = 300
_MIN_LINES = 3
_NO_LEVEL = r"(?!(?i:error|warn(?:ing)?|info|debug|trace|note|fail\w*+|success|gw\d++)[\]: ])"
_SHAPES = (
    rf"{_NO_LEVEL}[@a-z.][\w@/.#-]{{0,80}}+(?: [a-z][\w-]*+)?(?::[\w-]++)*+:"  # pnpm, turbo, nx
    rf"|\[{_NO_LEVEL}[\w@/.:-]{{1,60}}+ *+\]"  # concurrently
    r"|[a-z][\w.-]{0,60}+ ++\|"  # docker compose
)
_LABEL = LazyPattern(rf"(?:##\[error\])?({_SHAPES})(?: |$)")
_TASK = r"(?:test|lint|build|typecheck|e2e|coverage)"
# Much else has the shape of a label. One is known by its name, or by what follows it once.
_KNOWN_LABEL = LazyPattern(
    rf"\n([@a-z][\w/.-]{{0,80}}+:{_TASK}(?::[\w-]++)*+:"
    rf"|[\w.-]{{1,40}}+/[\w/.-]{{1,80}}+ {_TASK}(?::[\w-]++)*+:"
    r"|[a-z][\w.-]{0,60}+(?:(?<=[-_]\d)|(?<=[-_]\d\d)) ++\|)(?=[ \n])"
)
_LABEL_OF_A_RUN = LazyPattern(
    rf"\n({_SHAPES}) ++(?:> \S+@\S*+ |> nx run |\$ \w|cache (?:miss|hit|bypass)"
    r"|=++ (?:test session|\d++ )"
    r"|(?:PASS|FAIL)(?:ED)? ++\S+\.\w|Test(?:s| Suites| Files):? ++\d|RUN  v\d|test result: "
    r"|\d++ (?:pass|fail)(?:ed|ing)\b|ok  \t|--- FAIL: |Ran \d++ tests? |\d++ examples?, "
    r"|TAP version |Done\n|Failed\n|.{1,200} exited with code \d)"
)
_FAILED = LazyPattern(r"Failed$|.* exited with code [1-9]\d*+$")
_BEGINS = ("> nx run ", "\nScope: ", "Packages in scope: ", "lerna info Executing", ": commands[")
_ENDS = (
    *("\n Tasks: ", "Successfully ran target", "\nlerna success run"),
    *("  congratulations :)", "  evaluation failed :("),
)


class Workspace:
    def __init__(self) -> None:
        self.may_be_cut = False  # packages take turns, and nothing has summed them up
        self.failed = False
        self._labels: set[str] = set()

    def untangled(self, batch: LineBatch) -> LineBatch:
        """Without the labels, and with each program's lines together."""
        self._learn(batch)
        # The other containers of a compose file only serve the one that tests.
        packages = [f"\n{label}" for label in self._labels if not label.endswith("|")]
        begun = max(map(batch.text.rfind, [*_BEGINS, *packages]))
        if begun >= 0 or self.may_be_cut:
            self.may_be_cut = max(map(batch.text.rfind, _ENDS)) <= begun
        return LineBatch(self._by_label(batch.lines), batch.start) if self._labels else batch

    def _learn(self, batch: LineBatch) -> None:
        found = {*_KNOWN_LABEL.findall(batch.text)}
        for label in {*_LABEL_OF_A_RUN.findall(batch.text)} - self._labels:
            if label[0] == "[" or batch.text.count(f"\n{label}") >= _MIN_LINES:
                found.add(label)
        if len(self._labels) + len(found) > _MAX_LABELS:
            self._labels.clear()  # those of packages that are done
        self._labels.update(sorted(map(str, found))[:_MAX_LABELS])

    def _by_label(self, lines: list[str]) -> list[str]:
        ordered: list[str] = []
        streams: dict[str, list[str]] = {}
        for line in lines:
            if (label := _LABEL.match(line)) and label[1] in self._labels:
                streams.setdefault(label[1], []).append(line[label.end() :])
            else:
                ordered += self._drain(streams)
                ordered.append(line)
        return ordered + self._drain(streams)

    def _drain(self, streams: dict[str, list[str]]) -> list[str]:
        lines = []
        for label, stream in streams.items():
            lines += stream
            self.failed |= not label.endswith("|") and bool(_FAILED.match(stream[-1]))
        streams.clear()
        return lines
