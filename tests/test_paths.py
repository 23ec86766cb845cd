import pytest

from forge_analyzers.code.paths import kind_of

EXAMPLES = {
    "source": "app.py src/contest.py Latest.java requirements.py history.py doc/man.go"
    " src/docs/render.ts bin/run src/dist/normal.rs dockerfile.go",
    "test": "test_a.py conftest.py a_test.go a.spec.ts src/FooTest.java tests/data.json"
    " src/__tests__/a.js spec/a_spec.rb",
    "docs": "README.md LICENSE docs/conf.py CHANGES.rst .github/CONTRIBUTING.md test_plan.md",
    "config": "pyproject.toml Makefile .gitignore requirements-dev.txt CMakeLists.txt go.mod"
    " vite.config.ts .github/workflows/ci.yml Dockerfile.dev",
    "lock": "uv.lock Cargo.lock web/package-lock.json go.sum pnpm-lock.yaml",
    "generated": "vendor/a/b.go a.min.js api_pb2.py node_modules/a/test/b.js dist/app.js",
}


@pytest.mark.parametrize(("kind", "paths"), EXAMPLES.items(), ids=list(EXAMPLES))
def test_by_path(kind, paths):
    assert {path: kind_of(path) for path in paths.split()} == dict.fromkeys(paths.split(), kind)


@pytest.mark.parametrize(
    ("path", "attributes", "kind"),
    [
        ("a.py", {"linguist-generated": "set"}, "generated"),
        ("a.py", {"linguist-vendored": "true"}, "generated"),
        ("a.py", {"linguist-documentation": "set"}, "docs"),
        ("a.csv", {"filter": "lfs"}, "binary"),
        ("vendor/a.py", {"linguist-vendored": "unset"}, "source"),
        ("a_pb2.py", {"linguist-generated": "false"}, "source"),
        ("docs/a.py", {"linguist-documentation": "false"}, "source"),
    ],
)
def test_attributes_outrank_the_path(path, attributes, kind):
    assert kind_of(path, attributes) == kind
