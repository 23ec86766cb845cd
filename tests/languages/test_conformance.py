"""Every rule, and the prediction of tests, on a sample of every language.

A sample is named for its language. It is a change to some files: `== PATH` starts a file, and each
line starts with `+ `, `- ` or two spaces. After `<-` stands the rule that has to speak there, or
`predicted` and the name of the test that the change puts first. All other lines have to stay quiet.
"""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import forge_analyzers
import forge_hooks
from forge_analyzers import api
from forge_analyzers.code.languages import all_languages, extensions_of, language_of
from forge_analyzers.code.syntax.language import Language, Syntax
from forge_analyzers.code.syntax.source import Source

SAMPLES = Path(__file__).with_name("samples")
each_language = pytest.mark.parametrize(
    "language", all_languages(), ids=lambda language: language.name
)


def read_sample(language):
    before, after, marks = {}, {}, []
    for line in (SAMPLES / f"{language.name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("== "):
            path = line[3:]
            before[path] = after[path] = b""
            continue
        code, _, mark = line[2:].partition("  <- ")
        if not line.startswith("+"):
            before[path] += f"{code}\n".encode()
        if not line.startswith("-"):
            after[path] += f"{code}\n".encode()
        if mark:
            marks.append((mark, path, after[path].count(b"\n")))
    return before, after, marks


@each_language
def test_the_sample(project, language):
    before, after, marks = read_sample(language)
    assert language_of(next(iter(after))) == language
    project.commit(before)
    project.write(after)
    footprint = project.judge("Fix total")
    # The scope model goes by words, so it is the same in every language.
    found = {(f.rule, f.path, f.line) for f in footprint.findings if f.rule != "off-task-change"}
    assert found == {mark for mark in marks if not mark[0].startswith("predicted ")}
    assert not footprint.unparsed and not footprint.notes

    project.commit()
    for mark, path, _ in marks:
        if mark.startswith("predicted "):
            _, edited, line = marks[0]
            lines = after[edited].splitlines(keepends=True)
            project.write({edited: b"".join(lines[: line - 1] + lines[line:])})
            first = api.tests(folder=str(project.root), base="HEAD").tests[0]
            assert (first.path, first.name) == (path, mark.removeprefix("predicted "))


def test_one_file_loads_one_language():
    code = "import sys, forge_analyzers.code.paths as p; p.kind_of('a.go'); print(*sys.modules)"
    said = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    loaded = [name for name in said.stdout.split() if ".languages." in name or "sitter" in name]
    assert loaded == ["forge_analyzers.code.languages.go"]


@each_language
def test_a_file_cut_short_anywhere_can_be_read(language):
    text = next(iter(read_sample(language)[1].values())).decode()
    for end in range(0, len(text), 23):
        source = Source(text[:end], language)
        lines = [token.line for token in source.constructs.tokens]
        assert lines == sorted(lines) and len(source.code) == len(source.lines)


def test_a_record_with_only_a_grammar_is_enough(project, monkeypatch):
    bare = Language("plain", "python", syntax=Syntax("tree_sitter_python.language", "python"))
    monkeypatch.setattr("forge_analyzers.code.languages._load", lambda family, name: bare)
    before, after, _ = read_sample(next(each for each in all_languages() if each.name == "python"))
    project.commit(before)
    project.write(after)
    footprint = project.judge("Fix total")
    assert "unrequested-abstraction" in {finding.rule for finding in footprint.findings}
    assert not footprint.notes
    assert api.tests(folder=str(project.root), base="HEAD").edited


def test_no_other_module_knows_a_language_by_its_name():
    """What builds a command knows the families that it runs, and a shell is also a program."""
    names = {language.name for language in all_languages()} | {
        each.family for each in all_languages()
    }
    extensions = {extension for each in all_languages() for extension in extensions_of(each.family)}
    offenders = []
    for package in (forge_analyzers, forge_hooks):
        for path in Path(package.__file__).parent.rglob("*.py"):
            if {"languages", "runners"} & {*path.parent.parts[-2:]} or path.name == "command.py":
                continue
            tree = ast.parse(path.read_text(encoding="utf-8"))
            texts = {n.value for n in ast.walk(tree) if isinstance(n, ast.Constant)}
            offenders += [(path.name, text) for text in texts & (names - {"bash"} | extensions)]
    assert offenders == []
