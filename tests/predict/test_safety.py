import os
import random

import pytest

from forge_analyzers.predict.graph import search

MODULES = 9


def tangle(chance):
    """A package whose modules call earlier ones, with some code that no test reaches."""
    files = {"app/__init__.py": ""}
    for n in range(MODULES):
        used = chance.sample(range(n), min(n, chance.randrange(3)))
        imports = "".join(f"from app.m{k} import f{k}\n" for k in used)
        calls = "".join(f" + f{k}()" for k in used)
        files[f"app/m{n}.py"] = (
            f"{imports}def f{n}():\n    return 100{calls}\n"
            f"class C{n}:\n    def run(self):\n        return 200\n"
        )
        name, use = chance.choice([(f"f{n}", "()"), (f"C{n}", "().run()")])
        test = f"from app.m{n} import {name}\ndef test_{n}():\n    assert {name}{use}\n"
        files[f"tests/test_t{n}.py"] = test + f"def test_idle_{n}():\n    assert 300\n"
    files["tests/test_far.py"] = "def test_far(name):\n    assert __import__(name) != 300\n"
    return files


@pytest.mark.parametrize(("seed", "work"), [(1, 14_000), (3, 130), (4, 200)])
def test_more_edits_never_select_fewer_tests(project, impact, monkeypatch, seed, work):
    """The small allowances run out partway, so that the search gives up for some sets only."""
    monkeypatch.setattr(search, "SELECTION_WORK", work)
    chance = random.Random(seed)
    files = tangle(chance)
    project.commit(files)
    places = [(p, n) for p, text in files.items() for n in ("100", "200", "300") if n in text]

    def selected(edits):
        edited = dict(files)
        for path, number in edits:
            edited[path] = edited[path].replace(number, "7")
        project.write(edited)
        return {(test.path, test.name) for test in impact().tests}

    for _ in range(3):
        edits = chance.sample(places, 3)
        one, other, two, three = map(selected, (edits[:1], edits[1:2], edits[:2], edits))
        assert one and other and one | other <= two <= three


def test_unreached_code_falls_back_to_its_package_ranked_low(project, impact):
    files = {
        "app/used.py": "def used():\n    return 1\n",
        "app/plugin.py": "def plugin():\n    return 1\n",
        "tests/test_a.py": "def test_other():\n    pass\n",
        "tests/test_b.py": "from app.used import used\ndef test_used():\n    used()\n",
    }
    project.commit(files)
    project.write({path: files[path].replace("1", "2") for path in files})
    found = impact()
    first, second = found.tests
    assert (first.name, second.name) == ("test_used", "test_other")
    assert second.score < first.score / 5 and "no test is seen to reach" in second.why
    assert found.unreached == [("app/plugin.py", 2, "plugin")]
    project.write(files | {"app/plugin.py": None})
    assert len(impact().tests) == 2


@pytest.mark.parametrize(
    ("barrel", "taken", "use"),
    [
        ("import * as Shapes from './shapes'\nexport { Shapes as S }", "{ S }", "S.area()"),
        ("import * as S from './shapes'\nexport { S }", "{ S as T }", "T.area()"),
        ("export * as S from './shapes'", "* as lib", "lib.S.area()"),
        ("import * as S from './shapes'\nexport { S }", "{ S }", "Object.values(S)"),
    ],
)
def test_a_namespace_under_another_name(project, after, barrel, taken, use):
    project.commit(
        {
            "src/index.ts": barrel,
            "src/shapes.ts": "export function area() { return 1 }\n",
            "far.test.ts": f"import {taken} from './src'\nit('far', () => {use})\nit('a',()=>1)",
            "near.test.ts": "import { area } from './src/shapes'\nit('near', () => area())\n",
        }
    )
    assert set(after("src/shapes.ts", "1", "2")) == {"near", "far"}


NEAR = {
    "db/__init__.py": "from . import document as doc\n",
    "db/document.py": "def quote():\n    return 1\n",
    "tests/test_near.py": "from db.document import quote\n"
    "def test_near():\n    quote()\ndef test_idle():\n    pass\n",
}


@pytest.mark.parametrize(
    "helper",
    [
        "from db import doc\ndef far():\n    doc.quote()\n",
        "import importlib\ndef far(name):\n    importlib.import_module('db.' + name)\n",
        "from subprocess import run as start\ndef far():\n    start(['db'])\n",
        "import subprocess as sp\ndef far():\n    sp.run(['db'])\n",
    ],
)
def test_a_helper_that_reaches_code_with_no_import_of_it(project, after, helper):
    far = "from db.testing import far\ndef test_far():\n    far()\n"
    project.commit(NEAR | {"db/testing.py": helper, "tests/test_far.py": far})
    assert set(after("db/document.py", "1", "2")) == {"test_near", "test_far"}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("pytest.ini", "[pytest]\naddopts = -q -p db.boot\n"),
        ("pyproject.toml", "[tool.pytest.ini_options]\naddopts = ['-p', 'db.boot']\n"),
        ("pyproject.toml", "[project.entry-points.pytest11]\ndb = 'db.boot'\n"),
        ("tox.ini", "[pytest]\nDJANGO_SETTINGS_MODULE = db.boot\n"),
    ],
)
def test_a_module_that_pytest_is_told_to_load(project, after, path, text):
    project.commit(
        NEAR | {path: text, "db/boot.py": "from db.document import quote\nA = quote()\n"}
    )
    assert after("db/document.py", "1", "2") == ["test_near", "test_idle"]


SCRIPTS = {
    "src/zone.js": "export const zone = () => 1\n",
    "near.test.js": "import { zone } from './src/zone'\nit('near', () => zone())\n",
}


@pytest.mark.parametrize(
    ("path", "text", "loads"),
    [
        ("package.json", '{"jest": {"setupFilesAfterEnv": ["<rootDir>/env/boot.js"]}}', True),
        ("package.json", '{"scripts": {"test": "mocha --require ./env/boot"}}', True),
        ("vitest.config.ts", "export default {test: {setupFiles: './env/boot.js'}}", True),
        (".mocharc.yml", "require:\n  - chai\n  - env/boot.js\n", True),
        ("package.json", '{"main": "env/boot.js", "exports": {"require": "./env/boot.js"}}', False),
        ("jest.config.js", "module.exports = {collectCoverageFrom: ['env/boot.js']}", False),
    ],
)
def test_a_set_up_file_that_the_settings_name(project, after, path, text, loads):
    boot = "import { zone } from '../src/zone'\nglobal.ZONE = zone()\n"
    project.commit(
        SCRIPTS | {path: text, "env/boot.js": boot, "a.test.js": "it('far', () => ZONE)"}
    )
    assert after("src/zone.js", "1", "2") == (["near", "far"] if loads else ["near"])


@pytest.mark.parametrize(
    ("path", "text", "specifier"),
    [
        ("package.json", '{"jest": {"modulePaths": ["<rootDir>/src"]}}', "zone"),
        (
            "jest.config.js",
            "x = {moduleNameMapper: {'^app/(.*)$': '<rootDir>/src/$1'}}",
            "app/zone",
        ),
        ("vite.config.ts", "x = {alias: {core: path.resolve(__dirname, 'src')}}", "core/zone"),
        ("vite.config.ts", "x = {alias: [{find: 'tz', replacement: '/src/zone.js'}]}", "tz"),
    ],
)
def test_module_paths_that_the_settings_name(project, after, path, text, specifier):
    far = f"import {{ zone }} from '{specifier}'\nit('far', () => zone())\nit('idle', () => 1)\n"
    project.commit(SCRIPTS | {path: text, "a.test.js": far})
    assert set(after("src/zone.js", "1", "2")) == {"near", "far"}


def test_a_standard_types_method_is_not_the_projects(project, after):
    project.commit(
        {
            "go.mod": "module m\n",
            "jobs.go": "package m\ntype worker struct{}\nfunc (w *worker) Run() int { return 1 }\n",
            "all_test.go": """
                package m
                func TestLabel(t *testing.T) { t.Run("a", nil) }
                func TestWork(t *testing.T) { t.Run("a", func() { hired.Run() }) }
            """,
        }
    )
    assert after("jobs.go", "1", "2") == ["TestWork"]


def test_a_file_whose_name_is_not_utf8(project):
    project.commit(NEAR)
    project.write({os.fsdecode(b"db/l\xe9.py"): "A = 1\n", "db/document.py": "def quote(): 2\n"})
    assert project.data("tests")["tests"][0]["name"] == "test_near"
