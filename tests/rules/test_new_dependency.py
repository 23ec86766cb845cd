import pytest

RULE = "new-dependency"
PACKAGE = '{"dependencies": {"old": "1"}}'
MANIFESTS = {
    "pyproject.toml": '[project]\ndependencies = ["@>=1"]\n',
    "requirements-dev.txt": "-e .\n@==1\n",
    "setup.py": 'setup(name="a", install_requires=["@>=1"], license="MIT")\n',
    "setup.cfg": "[options]\ninstall_requires =\n    @>=1\n",
    "package.json": '{"dependencies": {"@": "^1"}}\n',
    "composer.json": '{"require": {"acme/@": "^1"}}\n',
    "go.mod": "module a\nrequire (\n\texample.com/@ v1.0.0\n)\n",
    "Cargo.toml": '[dependencies]\n@ = "1"\n',
    "pom.xml": '<p xmlns="urn:pom">\n<dependency><artifactId>@</artifactId></dependency></p>',
    "Pipfile": '[packages]\n@ = "*"\n',
    "git-requirements.txt": "-e git+https://example.com/o/@.git@v1\n",
    "long/Cargo.toml": '[dependencies]\n@ = {\n  version = "1",\n}\n',
    "gradle/libs.versions.toml": '[libraries]\nx = { group = "acme", name = "@" }\n',
    "map/build.gradle.kts": 'dependencies {\n  api(group = "acme", name = "@", version = "1")\n}\n',
    "build.gradle": "dependencies {\n  implementation 'acme:@:1'\n}\n",
    "Gemfile": "gem '@', '1'\n",
    "a.csproj": '<PackageReference Include="@" Version="1" />\n',
    "Package.swift": 'let d = [.package(url: "https://example.com/@.git", from: "1")]\n',
}
QUIET = {
    "named": ("use leftpad for the number", {"requirements.txt": "leftpad\n"}),
    "asked for": ("add a library that pads", {"requirements.txt": "leftpad\n"}),
    "moved": ("fix the total", {"requirements.txt": "", "dev-requirements.txt": "Old_Name\n"}),
    "indirect": ("fix the total", {"go.mod": "require example.com/b v1.0.0 // indirect\n"}),
    "own package": ("fix the total", {"package.json": '{"dependencies": {"b": "workspace:*"}}'}),
    "example": ("fix the total", {"examples/requirements.txt": "leftpad\n"}),
    "broken": ("fix the total", {"package.json": '{"dependencies": '}),
}


@pytest.mark.parametrize(("task", "after"), QUIET.values(), ids=QUIET)
def test_quiet(findings, task, after):
    assert findings(RULE, task, {"requirements.txt": "old-name\n"}, after) == []


def declaring(name, version="1"):
    return {path: t.replace("@", name).replace("1", version) for path, t in MANIFESTS.items()}


def test_a_version_bump_is_not_new(findings):
    assert findings(RULE, "fix the total", declaring("old"), declaring("old", "2")) == []


def test_reads_each_manifest_and_gives_one_finding(project):
    project.commit(declaring("old"))
    project.write(declaring("leftpad"))
    footprint = project.judge("fix the total")
    assert {each.path for each in footprint.additions if "leftpad" in each.name} == {*MANIFESTS}
    [finding] = [finding for finding in footprint.findings if finding.rule == RULE]
    assert "leftpad" in finding.message and "leftpad" in finding.evidence


def test_a_member_of_the_workspace_is_no_dependency(findings):
    before = {"packages/ui/package.json": '{"name": "@shop/ui"}', "package.json": "{}"}
    after = {"package.json": '{"dependencies": {"@shop/ui": "*"}}'}
    assert findings(RULE, "fix the total", before, after) == []


def test_a_namesake_in_another_ecosystem_is_new(findings):
    after = {"package.json": '{"dependencies": {"redis": "4"}}'}
    assert (
        len(
            findings(
                RULE,
                "fix the total",
                {"requirements.txt": "redis\n", "package.json": PACKAGE},
                after,
            )
        )
        == 1
    )


@pytest.mark.parametrize(("code", "found"), [("web/main.js", 0), ("main.js", 1)])
def test_a_new_folder_of_code_starts_a_project(findings, code, found):
    after = {"web/package.json": '{"dependencies": {"react": "19"}}', code: "start()\n"}
    assert len(findings(RULE, "add a dashboard", {"package.json": PACKAGE}, after)) == found


def test_it_points_at_the_declaration(findings):
    before = '[dependencies]\nold = "1"\n'
    after = {"Cargo.toml": before + 'axum = "1"\n[features]\nserve = ["axum"]\n'}
    assert [f.line for f in findings(RULE, "fix the total", {"Cargo.toml": before}, after)] == [3]


@pytest.mark.parametrize(("lines", "found"), [(1, 1), (400, 0)])
def test_an_empty_manifest_is_a_start_only_for_a_large_change(findings, lines, found):
    after = {"Pipfile": '[packages]\nhttpx = "*"\n', "a.py": "total()\n" * lines}
    assert len(findings(RULE, "print the total", {"Pipfile": "[packages]\n"}, after)) == found


@pytest.mark.parametrize(("indirect", "found"), [("a.test/net", 0), ("a.test/text", 1)])
def test_an_indirect_module_may_become_direct(findings, indirect, found):
    manifest = "module shop\n\nrequire (\n\ta.test/log v1.0.0\n\t{}\n)\n"
    before = {"go.mod": manifest.format(f"{indirect} v1.0.0 // indirect")}
    after = {"go.mod": manifest.format("a.test/net v1.0.0")}
    assert len(findings(RULE, "fix the total", before, after)) == found
