import pytest

PYTHON = "def total(x):\n    @\n    return x\n"
BRACES = "function total(x) {\n  @\n}\n"
CLASS = "class A {\n  void total() {\n    @\n  }\n}\n"
SHAPES = {
    "py": PYTHON,
    "js": BRACES,
    "ts": BRACES,
    "go": "package a\nfunc total() {\n\t@\n}\n",
    "rs": "fn total() {\n  @\n}\n",
    "java": CLASS,
    "cs": CLASS,
    "kt": "fun total() {\n  @\n}\n",
    "c": "void total() {\n  @\n}\n",
    "cpp": "void total() {\n  @\n}\n",
    "rb": "def total\n  @\nend\n",
    "php": "<?php\n" + BRACES.replace("x", "$x"),
    "swift": "func total() {\n  @\n}\n",
    "sh": "total() {\n  @\n  true\n}\n",
}
ISSUE = "Wrong total\n\nI added a print to debug it.\n" + "It then fails. " * 40


@pytest.fixture
def adding(findings):
    def add(path, line, task=ISSUE):
        shape = SHAPES[path.rpartition(".")[2]]
        before, after = ({path: shape.replace("@", text)} for text in ("", line))
        return findings("debug-leftover", task, before, after)

    return add


QUIET = {
    "comment": ("a.py", "# breakpoint()"),
    "string": ("a.js", "x = 'debugger; console.log(1)'"),
    "member": ("a.py", "x.print(1)"),
    "unmarked": ("a.py", "print(x)"),
    "a sentence": ("a.py", "print('Here is the total')"),
    "switched": ("a.py", "if verbose: print('DEBUG')"),
    "shell output": ("a.sh", "echo done"),
    "fitting a model": ("a.js", "fit('linear')"),
    "variable p": ("a.rb", "p = 1"),
    "debugging asked for": ("a.py", "print('DEBUG', x)", "add debug output to total"),
}
FIRES = [
    ("a.py", "import pdb; pdb.set_trace()"),
    ("a.py", "print('here')"),
    ("cli.py", "print(f'{x=}')"),
    ("a.js", "debugger;"),
    ("a.ts", "console.log('[debug]', x)"),
    ("a.test.ts", "it.only('adds', () => {})"),
    ("a.go", 'fmt.Println("DEBUG", 1)'),
    ("a.rs", "dbg!(1);"),
    ("A.java", 'System.out.println("got here");'),
    ("a.cs", "Debugger.Break();"),
    ("a.kt", 'println("DBG")'),
    ("a.c", 'fprintf(stderr, "DEBUG: in");'),
    ("a.cpp", 'std::cout << "XXX";'),
    ("a.rb", "binding.pry"),
    ("a.php", "var_dump($x);"),
    ("a.swift", 'print("HERE 2")'),
    ("a.sh", 'echo "DEBUG $1"'),
]


@pytest.mark.parametrize("case", QUIET.values(), ids=QUIET)
def test_stays_quiet(adding, case):
    assert adding(*case) == []


@pytest.mark.parametrize("case", FIRES, ids=str)
def test_fires(adding, case):
    assert [finding.evidence for finding in adding(*case)] == [case[1]]


def test_one_finding_for_all_files(findings):
    after = dict.fromkeys(("a.py", "b.py"), PYTHON.replace("@", "breakpoint()"))
    [finding] = findings("debug-leftover", None, {}, after)
    assert finding.message == "debugging call left in, and more at b.py:2"
