"""When forge may say that an edit reaches no test."""

import pytest

TEST = "from shop.a import f\ndef test_f():\n    assert f()\n"
SHOP = {"shop/__init__.py": "", "tests/test_a.py": TEST}
GO_TEST = 'package a\nimport "testing"\nfunc TestF(t *testing.T) { F() }\n'
GO = {"go.mod": "module a\n", "a_test.go": GO_TEST}
JS = {"a.test.js": "import { f } from './a.js'\ntest('f', () => f())\n"}
RUST = {"Cargo.toml": "[package]\nname = 'a'\n", "tests/t.rs": "#[test]\nfn t() { a::f() }\n"}


@pytest.mark.parametrize(
    ("path", "expression", "is_read"),
    [
        ("prompts/hi.md", 'ROOT / "prompts" / name', True),
        ("prompts/hi.md", 'folder / f"{name}.md"', True),
        ("docs/guide/hi.md", 'glob("docs/**/*")', True),
        ("content/history.md", 'listdir("../content")', True),
        ("words.txt", 'open(name + ".txt")', True),
        ("README.md", 'open("README.md")', True),
        ("README.md", 'find("README")', True),
        ("shop/hi.txt", "1", True),
        (".env", "load_dotenv()", True),
        ("tests/fixtures/one/README.md", "1", True),
        ("README.md", 'open(f"{name}.md"), glob("*.md"), readme', False),
        ("CHANGELOG.md", "changelog", False),
        ("shop/README.md", '"shop"', False),
        ("tests/README.md", "1", False),
        ("docs/hi.md", 'docs, "/docs", "https://a.test/docs/", f"{name}.md"', False),
        ("docs/releases/5.2.txt", '"notes.txt"', False),
        ("plans/next.md", "plans", False),
        ("Dockerfile", "1", False),
        (".github/workflows/ci.yml", '"*.yml"', False),
    ],
)
def test_a_file_that_is_no_code(project, after, path, expression, is_read):
    project.commit(SHOP | {"shop/a.py": f"def f():\n    return {expression}\n", path: "old\n"})
    assert bool(after(path, "old", "new")) == is_read


def test_a_test_may_read_every_document(project, after):
    project.commit({"test_a.py": "def test_a():\n    ROOT.rglob('*.md')\n", "README.md": "old"})
    assert after("README.md", "old", "new") == ["test_a"]


def test_through_a_script_and_the_compiler(project, after):
    code = 'package a\nimport "embed"\n//go:embed all:docs\nvar D embed.FS\nfunc F() {}\n'
    project.commit(GO | {"a.go": code, "docs/x/a.md": "old", "README.md": "old"})
    assert after("docs/x/a.md", "old", "new") and not after("README.md", "old", "new")
    test = "def test_a():\n    run('bin/show.sh')\n"
    project.commit({"bin/show.sh": "cat NEWS.md\n", "NEWS.md": "old", "test_a.py": test})
    assert after("NEWS.md", "old", "new") == ["test_a"]


@pytest.mark.parametrize(
    ("code", "old", "new", "counts"),
    [
        ('def f():\n    return """a\n\nb"""\n', "a\n\n", "a\n", True),
        ('def f():\n    return {1:\n        """old"""}\n', "old", "new", True),
        ('@command()\ndef f():\n    """old"""\n', "old", "new", True),
        ('def f():\n    """old"""\ndef g(h):\n    return h.__doc__\n', "old", "new", True),
        ('"""old"""\ndef f():\n    return __doc__\n', "old", "new", True),
        ("def f():\n    a = 1\n    return a\n", "    return", "\treturn", True),
        ("#!/bin/old\ndef f(): pass\n", "old", "new", True),
        ('@cache\ndef f():\n    """old\n\n    a"""\n', "old\n\n", "new\n", False),
        ("@command()\ndef f():\n    return __doc__  # old\n", "old", "new", False),
        ("def f():\n    return 1\n", "    ", "\t", False),
    ],
)
def test_python_that_looks_like_layout(project, after, code, old, new, counts):
    project.commit(SHOP | {"shop/a.py": code})
    assert bool(after("shop/a.py", old, new)) == counts


@pytest.mark.parametrize(
    ("files", "path", "code", "old", "new"),
    [
        (JS, "a.js", "export function f() {\n  return `a\n\nb`\n}\n", "a\n\n", "a\n"),
        (JS, "a.js", "export function f() {\n  return 1\n}\n", "return ", "return\n"),
        (GO, "a.go", "package a\nfunc F() string {\n\treturn `a\n\nb`\n}\n", "`a\n\n", "`a\n"),
        (GO, "b_test.go", "package a\nfunc Example() {\n\t// Output:\n\t// 1\n}\n", "1", "2"),
        (RUST, "src/lib.rs", "/// ```\n/// assert!(true);\n/// ```\npub fn f() {}\n", "true", "no"),
        (JS, "fixtures/b.js", "// old\n", "old", "new"),
    ],
)
def test_other_languages(project, after, files, path, code, old, new):
    project.commit(files | {path: code})
    assert after(path, old, new)


def test_a_mode_counts_beside_a_comment(project, after):
    project.commit({"go.sh": "# old\n", "test_a.py": "def test_a():\n    run('./go.sh')\n"})
    assert not after("go.sh", "old", "new")
    (project.root / "go.sh").chmod(0o755)
    assert after("go.sh", "old", "new") == ["test_a"]
