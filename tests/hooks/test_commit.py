import pytest

FOUND = "app.py:2  debug-leftover"
ONLY_CART = "Round the total. Only change cart.py"
TASK = {"FORGE_TASK": "Round the total"}


def only_pre_commit(shop):
    (shop.root / ".git/hooks/commit-msg").unlink()


def test_a_finding_is_given_once_even_where_nothing_can_be_stored(hooked):
    hooked.write({".git/forge": "in the way\n"})
    hooked.leave_breakpoint()
    assert hooked.commits(env=TASK).count(FOUND) == 1


def test_commit_all_and_commit_path_judge_the_temporary_index(hooked):
    hooked.leave_breakpoint()
    hooked.git("reset", "-q")
    hooked.leave_breakpoint("cart.py")
    said = hooked.commits("Round the total", "app.py")
    assert FOUND in said and "cart.py" not in said
    hooked.git("reset", "-q")
    assert "cart.py:2  debug-leftover" in hooked.commits("Round the cart", "-a")


def test_an_amend_hears_of_a_second_place_of_an_old_finding(hooked):
    hooked.leave_breakpoint()
    hooked.commits("Round the total")
    hooked.leave_breakpoint("cart.py")
    assert "cart.py:2" in hooked.commits("Round the total", "--amend")


def test_unstaged_work_is_not_judged(hooked):
    hooked.edit()
    hooked.write({"app.py": "breakpoint()\n", "app.py.bak": "x = 1\n"})
    assert hooked.commits() == ""


def test_the_first_commit(project):
    project.forge("install")
    project.write({"app.py": "def total():\n    breakpoint()\n"})
    project.git("add", ".")
    assert FOUND in project.run("git", "commit", "-m", "Add total").stderr


def test_a_linked_worktree_from_a_subfolder(hooked, linked):
    (linked.root / "sub").mkdir()
    linked.leave_breakpoint()
    index = (hooked.root / ".git/index").read_bytes()
    assert linked.commits("Round the total", "-a", cwd="sub", env=TASK).count(FOUND) == 1
    assert (hooked.root / ".git/index").read_bytes() == index


def test_the_message_is_the_task_unless_forge_task_is_set(hooked):
    hooked.edit()
    assert hooked.commits(ONLY_CART, env=TASK) == ""
    hooked.git("reset", "-q", "--soft", "HEAD~")
    assert "outside-stated-scope" in hooked.commits(ONLY_CART)


def test_a_blocking_finding_waits_for_a_message_that_excuses_it(hooked):
    hooked.block()
    hooked.leave_breakpoint()
    assert hooked.commits("Add a breakpoint to total for debugging") == ""


@pytest.mark.parametrize("both", [True, False], ids=["both hooks", "pre-commit alone"])
def test_a_blocking_rule_stops_the_commit(hooked, both):
    hooked.block()
    if not both:
        only_pre_commit(hooked)
    hooked.leave_breakpoint()
    said = hooked.commits(code=1)
    assert said.count(FOUND) == 1 and "commit stopped" in said


def test_pre_commit_speaks_when_commit_msg_will_not_run(hooked):
    hooked.script(".git/hooks/commit-msg", '# forge hook commit-msg "$1"')
    hooked.leave_breakpoint()
    assert hooked.commits().count(FOUND) == 1


def test_pre_commit_run_by_hand_speaks_and_ignores_the_previous_message(hooked):
    hooked.commits(ONLY_CART, "--allow-empty")
    hooked.leave_breakpoint()
    (commit,) = hooked.data("hook", "pre-commit")["commits"]
    assert [finding["rule"] for finding in commit["findings"]] == ["debug-leftover"]


@pytest.mark.parametrize("mark", [";", "auto"])
def test_comments_and_the_verbose_diff_are_no_part_of_the_task(hooked, mark):
    hooked.git("config", "core.commentChar", mark)
    hooked.script(".git/editor", '{ echo Round the total; cat "$1"; } > "$1.new"; mv "$1.new" "$1"')
    hooked.git("checkout", "-q", "-b", "debug/add-a-breakpoint")
    hooked.leave_breakpoint()
    assert FOUND in hooked.says("commit", "-q", "-v", env={"GIT_EDITOR": ".git/editor"})


def test_a_hash_line_given_with_m_is_part_of_the_task(hooked):
    hooked.edit()
    assert "outside-stated-scope" in hooked.commits("#12 " + ONLY_CART)


def test_trailers_are_no_part_of_the_task(hooked):
    hooked.leave_breakpoint()
    assert FOUND in hooked.commits("Round the total\n\nReviewed-by: Add a breakpoint <a@b.example>")


@pytest.mark.parametrize("flag", ["--fixup=HEAD", "--fixup=amend:HEAD"])
def test_fixups_are_skipped(hooked, flag):
    hooked.leave_breakpoint()
    assert hooked.says("commit", "-q", flag, env={"GIT_EDITOR": "true"}) == ""


@pytest.mark.parametrize("conflict", [False, True])
def test_merges_are_skipped(hooked, conflict):
    hooked.block()
    hooked.git("checkout", "-q", "-b", "side")
    hooked.leave_breakpoint()
    hooked.commit({"cart.py": "x = 1\n"})
    hooked.git("checkout", "-q", "main")
    hooked.commit({"cart.py": "x = 2\n"} if conflict else {})
    said = hooked.says("merge", "side", "-m", "Take side", code=int(conflict))
    if conflict:
        hooked.git("add", "cart.py")
        said = hooked.commits(env=TASK)
    assert "forge" not in said


@pytest.mark.parametrize("message", [("--no-edit",), ("-m", "Round it, in other words")])
def test_an_amend_is_judged_whole_but_only_about_what_it_touches(hooked, message):
    hooked.leave_breakpoint()
    hooked.leave_breakpoint("cart.py")
    hooked.commits("Round the total", "--date=2020-01-01T00:00:00Z")
    assert hooked.says("commit", "-q", "--amend", *message) == ""
    hooked.write({"app.py": (hooked.root / "app.py").read_text().replace("sum", "max")})
    said = hooked.says("commit", "-qa", "--amend", *message)
    assert FOUND in said and "cart.py:2  debug-leftover" not in said


def test_two_commits_in_one_second_are_not_an_amend(hooked):
    clock = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), "2020-01-01T00:00:00Z")
    hooked.leave_breakpoint()
    hooked.commits(env=clock)
    hooked.write({"app.py": (hooked.root / "app.py").read_text().replace("sum", "max")})
    assert hooked.commits("Take the largest price in total", "-a", env=clock) == ""


def test_a_broken_configuration_is_one_line_and_blocks_only_when_strict(hooked):
    hooked.write({".forge.toml": "[rules\n"})
    hooked.edit()
    (line,) = hooked.commits(env={"FORGE_STRICT": "1"}, code=1).splitlines()
    assert ".forge.toml" in line
    (line,) = hooked.commits().splitlines()
    assert ".forge.toml" in line


def test_a_passed_limit_is_one_line(hooked):
    blob = hooked.git("rev-parse", "HEAD:app.py")
    entries = "".join(f"100644 {blob}\tmany/{number}.py\n" for number in range(5001))
    hooked.says("update-index", "--index-info", stdin=entries)
    (line,) = hooked.commits(env=TASK).splitlines()
    assert line.startswith("forge: unknown") and "5,000 files" in line


@pytest.mark.parametrize("arguments", [(), ("absent",)])
def test_commit_msg_without_its_file_lets_git_go_on(shop, arguments):
    done = shop.forge("hook", "commit-msg", *arguments)
    assert done.returncode == 0 and len(done.stderr.splitlines()) == 1


def test_hooks_from_git_configuration(shop):
    if tuple(map(int, shop.git("version").split()[2].split(".")[:2])) < (2, 54):
        pytest.skip("needs git 2.54")
    for hook in ("pre-commit", "commit-msg"):
        shop.git("config", f"hook.forge-{hook}.event", hook)
        shop.git("config", f"hook.forge-{hook}.command", f"forge hook {hook}")
    shop.leave_breakpoint()
    assert shop.commits("Add a breakpoint to total for debugging") == ""
    shop.git("config", "hook.forge-commit-msg.enabled", "false")
    shop.leave_breakpoint("cart.py")
    assert "debug-leftover" in shop.commits()


@pytest.mark.parametrize(("blocks", "comment"), [(True, True), (True, False), (False, True)])
def test_the_waiver_of_a_blocking_rule_is_shown_once(hooked, blocks, comment):
    hooked.block("debug-leftover" if blocks else "large-diff")
    waiver = "  # forge: allow debug-leftover -- on purpose" if comment else ""
    hooked.write({"app.py": f"def total(prices):\n    breakpoint(){waiver}\n    return 1\n"})
    hooked.git("add", "app.py")
    trailer = "" if comment else "\n\nForge-Allow: debug-leftover -- on purpose"
    said = hooked.commits(f"Round the total{trailer}")
    assert said.count("app.py:2 debug-leftover blocks, and is waived: on purpose") == blocks
