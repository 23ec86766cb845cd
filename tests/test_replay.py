APP = "def total(prices):\n    return sum(prices)\n"
PAUSED = APP.replace("    return", "    breakpoint()\n    return")


def test_counts_each_rule_even_one_that_is_off(project):
    project.commit({"app.py": APP}, "Add total")
    noisy = project.commit({"app.py": PAUSED}, "Round the total")
    project.commit({"app.py": APP}, "fixup! Round the total")
    project.write({".forge.toml": '[rules]\ndebug-leftover = "off"\n'})
    data = project.data("replay")
    [record] = [record for record in data["rules"] if record["rule"] == "debug-leftover"]
    assert (data["commits"], data["quiet"]) == (2, 1)
    assert (record["commits"], record["level"]) == (1, "off")
    assert record["examples"][0]["commit"] == noisy
    assert "50.0%" in project.forge("replay").stdout


def test_takes_only_the_last_n(project):
    for number in range(3):
        project.commit({"app.py": f"x = {number}\n"}, "Set x")
    assert project.data("replay", "-n", "2")["commits"] == 2
    assert project.forge("replay", "-n", "0").returncode == 2


def test_says_so_before_the_first_commit(project):
    assert project.forge("replay").stdout == "no commit to replay\n"
