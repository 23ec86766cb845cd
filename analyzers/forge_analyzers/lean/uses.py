"""Where the changed files mention a change's new definitions."""

from collections import Counter

from forge_analyzers.base.text import identifiers, name_stems
from forge_analyzers.lean.files import ChangedFile
from forge_analyzers.lean.parsed import Definition, ParsedChange

_ELSEWHERE = ""  # stands for any code that is not one of the definitions


class Uses:
    """A name in a string, a document or a configuration file counts: it may be looked up."""

    def __init__(self, parsed: ParsedChange, definitions: list[Definition]) -> None:
        self.frameworks = parsed.frameworks
        self.names = {definition.symbol.name for definition in definitions}
        self.defined_anew = {d.symbol.name for d in parsed.definitions if d.status == "new"}
        self.in_tests: Counter[str] = Counter()
        self._users: dict[str, set[str]] = {name: set() for name in self.names}
        self._conventions: set[tuple[str, tuple[str, ...]]] = set()
        holders = {
            (definition.file.path, line): definition.symbol.name
            for definition in definitions
            for line in range(definition.symbol.start, definition.symbol.end + 1)
        }
        for file in parsed.files:
            self._read(file, holders)
        for file in {d.file.path: d.file for d in definitions}.values():
            self._read_conventions(file)

    def users_of(self, name: str) -> set[str]:
        """The definitions that mention it."""
        return self._users[name] - {_ELSEWHERE}

    def follows_convention(self, definition: Definition) -> bool:
        """A new `cmd_stop` is found the way that `cmd_start` is, which nothing calls either."""
        return (definition.file.path, name_stems(definition.symbol.name)[:1]) in self._conventions

    def unreached(self, suspects: list[Definition], tests_count: bool) -> list[Definition]:
        """Those that nothing uses, apart from each other."""
        dead = {definition.symbol.name for definition in suspects}
        needs: dict[str, list[str]] = {}
        for name in dead:
            for user in self._users[name]:
                needs.setdefault(user, []).append(name)
        alive = [n for n in dead if self._users[n] - dead or (tests_count and self.in_tests[n])]
        while alive:
            name = alive.pop()
            dead.discard(name)
            alive += needs.pop(name, ())
        return [definition for definition in suspects if definition.symbol.name in dead]

    def _read(self, file: ChangedFile, holders: dict[tuple[str, int], str]) -> None:
        for number, line in enumerate(file.new.code, 1):
            for name in self.names.intersection(identifiers(line)):
                if file.kind == "test":
                    self.in_tests[name] += 1
                elif not self._in_own_member(file, number, name):
                    self._users[name].add(holders.get((file.path, number), _ELSEWHERE))

    @staticmethod
    def _in_own_member(file: ChangedFile, number: int, name: str) -> bool:
        """Some languages write a type's methods outside it."""
        symbol = file.new.symbol_at(number)
        return symbol is not None and symbol.qualified.partition(".")[0] == name

    def _read_conventions(self, file: ChangedFile) -> None:
        mentions = Counter(identifiers("\n".join(file.old.code)))
        uncalled = Counter(
            name_stems(symbol.name)[:1]
            for symbol in file.old.symbols
            if symbol.kind == "function"
            and mentions[symbol.name] == 1
            and len(name_stems(symbol.name)) > 1
        )
        self._conventions |= {(file.path, start) for start, count in uncalled.items() if count > 1}
