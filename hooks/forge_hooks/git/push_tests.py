"""At pre-push: the likeliest tests for what is pushed, a run of them, or the gate."""

from forge_analyzers.base.config import load_config
from forge_analyzers.base.journal import Journal
from forge_analyzers.base.text import listed
from forge_analyzers.evidence.gate.evidence import Evidence
from forge_analyzers.evidence.runs.covers import covers
from forge_analyzers.evidence.runs.history import lately_failed
from forge_analyzers.evidence.runs.trees import beside_commit
from forge_analyzers.git.diff import read_tree
from forge_analyzers.git.repo import Repo
from forge_analyzers.predict.impact import Impact, predict_change
from forge_analyzers.predict.records import Prediction
from forge_hooks.git.judgement import Judgement
from forge_hooks.git.pushed import Pushed
from forge_hooks.output.progress import indexing


def list_tests(repo: Repo, pushed: list[Pushed]) -> list[Judgement]:
    return [
        Judgement([], commit=push.tip, tests=tests, base=push.base.rev)
        for push in pushed
        if _evidence(repo, push).of_tests.verdict != "pass"
        and (tests := _predicted(repo, push).tests)
    ]


def run_tests(repo: Repo, pushed: list[Pushed]) -> list[Judgement]:
    from forge_analyzers.evidence.runs.predicted import run_predicted
    from forge_hooks.output import runs

    judgements = []
    for push in pushed:
        impact = _predicted(repo, push)
        if not (tests := _not_seen_to_pass(impact.tests, _evidence(repo, push))):
            continue
        edited = [
            path for path, status in beside_commit(repo, push.tip)[1].items() if status != "A"
        ]
        if edited:
            notes = [f"the tests were not run, as {listed(edited)} on disk is not what is pushed"]
            judgements.append(
                Judgement([], commit=push.tip, tests=tests, base=push.base.rev, notes=notes)
            )
            continue
        paths = [place.path for place in impact.edited]
        done = run_predicted(repo, tests, None, load_config(repo.root), runs.echo_aside, paths)
        runs.report_predicted(done)
        if (ran := done.ran) and ran.run.outcome != "passed":
            what = "did not pass" if ran.run.failing else "could not be run"
            judgements.append(Judgement([], refusal=f"the predicted tests {what}"))
    return judgements


def gate(repo: Repo, pushed: list[Pushed]) -> list[Judgement]:
    judgements = []
    for push in pushed:
        evidence = _evidence(repo, push)
        if (answer := evidence.answer).verdict == "pass":
            continue
        refusal = (
            f"{push.tip[:8]} has no passing run ({answer.verdict}): {evidence.in_words(answer)}"
        )
        if apart := [*beside_commit(repo, push.tip)[1]]:
            refusal += f"; first commit or stash {listed(apart)}"
        judgements.append(Judgement([], refusal=refusal))
    return judgements


def _predicted(repo: Repo, push: Pushed) -> Impact:
    change = read_tree(repo, push.base, push.tip, hunks=False)
    return predict_change(repo, change, lately_failed(Journal(repo.git_dir)), indexing)


def _evidence(repo: Repo, push: Pushed) -> Evidence:
    trees = [repo.resolve(push.tip, "tree")]
    if next(Journal(repo.git_dir).read("run"), None):
        present, apart = beside_commit(repo, push.tip)
        trees += [] if apart else [present]
    return Evidence(repo, [*filter(None, trees)])


def _not_seen_to_pass(tests: list[Prediction], evidence: Evidence) -> list[Prediction]:
    for run in evidence.green_runs if evidence.of_tests.verdict == "pass" else ():
        tests = [test for test in tests if not covers(run, {}, test.path, test.name)]
    return tests
