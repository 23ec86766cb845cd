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
    "standard error": ("a.py", "print(x, file=sys.stderr)"),
    "switched": ("a.py", "if verbose: print(x)"),
    "command line": ("cli.py", "print(x)"),
    "script": ("scripts/a.js", "console.log(x)"),
    "shell output": ("a.sh", "echo done"),
    "fitting a model": ("a.js", "fit('linear')"),
    "variable p": ("a.rb", "p = 1"),
    "print asked for": ("a.py", "print(x)", "print the total"),
    "debugging asked for": ("a.py", "print('DEBUG', x)", "add debug output to total"),
}
FIRES = [
    ("a.py", "import pdb; pdb.set_trace()"),
    ("a.py", "print(x)"),
    ("a.py", "print(x)", "fix the total, and don't add prints"),
    ("cli.py", "print(f'{x=}')"),
    ("a.js", "debugger;"),
    ("a.ts", "console.log(x)"),
    ("a.test.ts", "it.only('adds', () => {})"),
    ("a.go", "fmt.Println(1)"),
    ("a.rs", "dbg!(1);"),
    ("A.java", "System.out.println(1);"),
    ("a.cs", "Debugger.Break();"),
    ("a.kt", "println(1)"),
    ("a.c", 'fprintf(stderr, "DEBUG: in");'),
    ("a.cpp", "std::cout << 1;"),
    ("a.rb", "binding.pry"),
    ("a.php", "var_dump($x);"),
    ("a.swift", "print(1)"),
    ("a.sh", 'echo "DEBUG $1"'),
]


@pytest.mark.parametrize("case", QUIET.values(), ids=QUIET)
def test_stays_quiet(adding, case):
    assert adding(*case) == []


@pytest.mark.parametrize("case", FIRES, ids=str)
def test_fires(adding, case):
    assert [finding.evidence for finding in adding(*case)] == [case[1]]


def test_a_file_that_prints_may_print_more(findings):
    before = PYTHON.replace("@", "print(1)")
    after = before.replace("return x", "print(2)")
    assert findings("debug-leftover", None, {"a.py": before}, {"a.py": after}) == []


def test_one_finding_a_file_with_the_worst_first(adding):
    [finding] = adding("a.py", "print(x)\n    breakpoint()")
    assert (finding.line, finding.message) == (3, "debugging call left in, and more on line 2")
