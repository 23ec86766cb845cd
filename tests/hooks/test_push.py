import pytest

from forge_hooks.git.push import MAX_COMMITS

FOUND = "app.py:2  debug-leftover"


@pytest.fixture
def pushed(hooked):
    """main is on the remote, with a finding of its own that is nobody's news."""
    hooked.add_remote()
    hooked.leave_breakpoint("cart.py")
    hooked.commit()
    hooked.git("push", "-q", "--no-verify", "origin", "main")
    return hooked


def careless_commit(shop, message="Round the total"):
    shop.leave_breakpoint()
    return shop.commit(message=message)


def test_each_commit_is_held_against_its_own_message(pushed):
    careless = careless_commit(pushed)
    pushed.leave_breakpoint("till.py")
    pushed.commit(message="Add a breakpoint to total in till.py for debugging")
    done = pushed.run("git", "push", "--porcelain", "origin", "main")
    assert done.returncode == 0 and "forge" not in done.stdout
    assert f"{careless[:8]} Round the total" in done.stderr
    assert done.stderr.count("debug-leftover") == 1


def test_refs_that_are_not_checked_out_with_no_local_main(pushed):
    pushed.git("checkout", "-q", "-b", "other")
    careless_commit(pushed)
    pushed.git("tag", "-am", "Release", "v1")
    pushed.git("checkout", "-q", "--detach", "main")
    pushed.git("branch", "-D", "main")
    said = pushed.says("push", "-q", "origin", "other:other", "other~0:refs/heads/y", "v1")
    assert said.count(FOUND) == 1 and "cart.py" not in said


def test_an_annotated_tag_is_peeled_and_a_tag_of_a_blob_is_passed_over(pushed):
    careless_commit(pushed)
    pushed.git("tag", "-am", "Release", "v1")
    pushed.git("tag", "key", "HEAD:app.py")
    assert pushed.says("push", "-q", "origin", "key") == ""
    assert FOUND in pushed.says("push", "-q", "origin", "v1")


def test_nothing_to_push_merges_and_fixups_are_silent(pushed):
    assert pushed.says("push", "-q", "origin", "main") == ""
    pushed.git("checkout", "-q", "-b", "side")
    careless_commit(pushed, "fixup! Add totals")
    pushed.git("checkout", "-q", "main")
    pushed.git("merge", "--no-ff", "side", "-m", "Take side")
    assert pushed.says("push", "-q", "origin", "main") == ""


def test_a_first_push_to_a_url_and_a_deletion_with_sha_256(make_shop):
    shop = make_shop("shop", "--object-format=sha256")
    shop.forge("install")
    url = shop.add_remote()
    careless_commit(shop)
    assert FOUND in shop.says("push", "-q", url, "main", "main:x", env={"FORGE_STRICT": "1"})
    assert shop.says("push", "-q", url, ":x", env={"FORGE_STRICT": "1"}) == ""


def test_a_forced_push_over_unfetched_work(pushed):
    remote = ("-C", pushed.git("remote", "get-url", "origin"))
    theirs = pushed.git(*remote, "commit-tree", "main^{tree}", "-p", "main", "-m", "Theirs")
    pushed.git(*remote, "update-ref", "refs/heads/main", theirs)
    careless_commit(pushed)
    said = pushed.says("push", "-qf", "origin", "main")
    assert FOUND in said and "cart.py" not in said


def test_a_blocking_rule_stops_the_push(pushed):
    pushed.block()
    careless_commit(pushed)
    assert "push stopped" in pushed.says("push", "-q", "origin", "main", code=1)


def test_a_long_push_says_how_much_was_judged(pushed):
    for _ in range(MAX_COMMITS + 1):
        pushed.git("commit", "--no-verify", "--allow-empty", "-m", "Nothing")
    (line,) = pushed.says("push", "-q", "origin", "main").splitlines()
    assert f"newest {MAX_COMMITS} of {MAX_COMMITS + 1}" in line


def test_a_broken_configuration_is_one_line_for_the_whole_push(pushed):
    careless_commit(pushed)
    pushed.commit({".forge.toml": "nonsense = 1\n"})
    (line,) = pushed.says("push", "-q", "origin", "main").splitlines()
    assert "nonsense" in line


def test_input_that_is_not_from_git(shop):
    done = shop.forge("hook", "pre-push", stdin="a --all b c\n")
    assert done.returncode == 0 and "not a line that git gives" in done.stderr


TASK = "Round the total of the prices"
MAILER = "def send(message):\n    return deliver(message, retries={})\n"


def test_work_from_before_the_task_is_held_against_its_own_message(pushed):
    pushed.leave_breakpoint("till.py")
    pushed.forge("task", TASK)
    pushed.commit(message="Start a till")
    said = pushed.says("push", "-q", "origin", "main")
    assert "till.py:2  debug-leftover" in said and "against the open task" not in said


def test_an_unrelated_commit_is_excused_by_its_own_message(pushed):
    pushed.commit({"mailer.py": MAILER.format(3)})
    pushed.git("push", "-q", "--no-verify", "origin", "main")
    pushed.forge("task", TASK)
    stopping = MAILER.format(3).replace("    return", "    breakpoint()\n    return")
    pushed.commit({"mailer.py": stopping}, "Add a breakpoint to send for debugging")
    assert "debug-leftover" not in pushed.says("push", "-q", "origin", "main")


def test_a_limit_of_the_task_holds_for_an_unrelated_commit(pushed):
    pushed.forge("task", f"{TASK}. Only change app.py")
    pushed.commit({"mailer.py": MAILER.format(3)}, "Send mail")
    assert "outside-stated-scope" in pushed.says("push", "-q", "origin", "main")
