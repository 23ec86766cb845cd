import pytest

RULE = "broken-import"
# The file that defines `Old`, the one that imports it, and what else the project needs.
PROJECTS = {
    "python": ({"p/a.py": "def Old():\n    return 1\n"}, {"p/b.py": "from .a import Old\n"}, {}),
    "python module": ({"p/a.py": "Old = 1\n"}, {"b.py": "from p import a\nx = a.Old\n"}, {}),
    "typescript": (
        {"src/a.ts": "export const Old = () => 1;\n"},
        {"src/b.tsx": "import { Old as x } from '@/a';\n"},
        {"package.json": "{}"},
    ),
    "commonjs": (
        {"a.js": "function Old() {}\nmodule.exports = { Old };\n"},
        {"b.js": "const { Old } = require('./a');\n"},
        {},
    ),
    "go": (
        {"a/a.go": "package a\n\nfunc Old() {}\n"},
        {"b.go": 'package b\n\nimport "x.test/m/a"\n\nfunc f() { a.Old() }\n'},
        {"go.mod": "module x.test/m\n"},
    ),
    "rust": (
        {"src/a.rs": "pub fn Old() {}\n"},
        {"src/b.rs": "use crate::a::Old;\n"},
        {"src/lib.rs": "mod a;\nmod b;\n"},
    ),
    "java": (
        {"a/A.java": "package a;\nclass Old {}\n"},
        {"b/B.java": "package b;\nimport a.Old;\nclass B {}\n"},
        {},
    ),
    "php": (
        {"a.php": "<?php\nnamespace App\\A;\nclass Old {}\n"},
        {"b.php": "<?php\nuse App\\A\\Old;\n"},
        {},
    ),
}


def renamed(files):
    return {path: text.replace("Old", "New") for path, text in files.items()}


@pytest.mark.parametrize(("home", "user", "rest"), PROJECTS.values(), ids=PROJECTS)
def test_until_the_user_follows(project, home, user, rest):
    def paths():
        return [f.path for f in project.judge("rename it").findings if f.rule == RULE]

    project.commit(home | user | rest)
    project.write(renamed(home))
    assert paths() == [*user]
    project.write(renamed(user))
    assert paths() == []
    project.git("checkout", ".")
    project.git("rm", "-q", *home)
    assert paths() == [*user]


@pytest.mark.parametrize(
    ("before", "after", "found"),
    [
        ({"a.h": "int f();\n", "b.c": '#include "a.h"\n'}, {"a.h": None}, 1),
        ({"a.rb": "A = 1\n", "b.rb": 'require_relative "a"\n'}, {"a.rb": None}, 1),
        (
            {"a.js": "export default function f() {}\n", "b.js": "import f from './a'\n"},
            {"a.js": "export function f() {}\n"},
            1,
        ),
        (
            {"a.js": "export const x = 1\n", "b.js": "import { x } from './a'\n"},
            {"a.js": None, "a.ts": "export const x = 1\n"},
            0,
        ),
        ({"a.py": "x = 1\n", "b.py": "from a import x\n"}, {"a.py": "from c import x\n"}, 0),
        ({"a.py": "x = 1\n", "b.py": "from a import x\n"}, {"a.py": "from c import *\n"}, 0),
        ({"a.py": "x = 1\n", "c.py": "x = 2\n", "b.py": "from c import x\n"}, {"a.py": ""}, 0),
        ({"redis.py": "x = 1\n", "b.py": "import redis\nredis.Redis()\n"}, {"redis.py": None}, 0),
    ],
)
def test_files_and_look_alikes(findings, before, after, found):
    assert len(findings(RULE, None, before, after)) == found
