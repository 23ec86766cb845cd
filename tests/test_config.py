import pytest

from forge_analyzers.base.config import Config, load_config, parse_config
from forge_analyzers.base.errors import ForgeError

FULL = 'default_branch = "dév"\nignore = ["old/", "!old/keep"]\n[rules]\nlarge-diff = "block"\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_however_it_was_saved(encoding, line_end):
    config = parse_config(".forge.toml", FULL.replace("\n", line_end).encode(encoding))
    assert config.default_branch == "dév"
    assert config.policy.level("large-diff") == "block"
    assert config.policy.level("scratch-file") == "warn"
    assert list(filter(config.policy.ignores(), ["old/a", "old/keep", "a"])) == ["old/a"]


@pytest.mark.parametrize(
    "text", ['[tool.forge]\ndefault_branch = "a"', '[tool]\nforge = {default_branch = "a"}']
)
def test_forges_own_file_outranks_pyproject(project, text):
    project.write({"pyproject.toml": text})
    assert load_config(str(project.root)).default_branch == "a"
    project.write({".forge.toml": ""})
    assert load_config(str(project.root)) == Config()


@pytest.mark.parametrize("text", ["[broken", 'channels = ["conda-forge"', "[tool.forgery]"])
def test_a_pyproject_that_says_nothing_of_forge_is_left_alone(text):
    assert parse_config("pyproject.toml", text.encode()) is None


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("default-branch = 'a'", "unknown key 'default-branch'; did you mean 'default_branch'?"),
        ("default_branch = 3", "default_branch must be a string"),
        ("ignore = 'old/'", "ignore must be a list of strings"),
        ("ignore = ['old\\']", "ignore must be a list of patterns"),
        ("rules = []", "rules must be a table"),
        ("rules.large_diff = 'off'", "did you mean 'rules.large-diff'?"),
        ("rules.large-diff = ['off']", 'rules.large-diff must be "off", "warn" or "block"'),
        ("\n[rules", "not valid TOML"),
        pytest.param("a = " + "[" * 5000, "not valid TOML", id="deep"),
        pytest.param("a = " + "9" * 5000, "not valid TOML", id="long-number"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(text, complaint):
    with pytest.raises(ForgeError, match=r"^\.forge\.toml") as caught:
        parse_config(".forge.toml", text.encode())
    assert complaint in str(caught.value)


def test_a_key_in_pyproject_is_named_in_full():
    with pytest.raises(ForgeError, match=r"pyproject\.toml: tool\.forge\.rules\.large-diff must"):
        parse_config("pyproject.toml", b"[tool.forge.rules]\nlarge-diff = 'error'")
