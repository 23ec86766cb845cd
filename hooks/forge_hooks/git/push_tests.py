"""At pre-push: the likeliest tests for what is pushed, a run of them, or the gate."""

from forge_analyzers.config import load_config
from forge_analyzers.evidence.journal import Journal
from forge_analyzers.evidence.proof import proof_for
from forge_analyzers.evidence.runs import lately_failed
from forge_analyzers.evidence.trees import tree_standing_for
from forge_analyzers.git.diff import read_tree
from forge_analyzers.git.repo import Repo
from forge_analyzers.impact.predict import predict_change
from forge_analyzers.impact.records import Prediction
from forge_hooks.git.pushed import Pushed
from forge_hooks.git.verdict import Verdict
from forge_hooks.output.progress import indexing


def list_tests(repo: Repo, pushed: list[Pushed]) -> list[Verdict]:
    return [
        Verdict([], commit=push.tip, tests=tests, base=push.base.rev)
        for push in pushed
        if (tests := _unproven(repo, push))
    ]


def run_tests(repo: Repo, pushed: list[Pushed]) -> list[Verdict]:
    from forge_analyzers.evidence.running import run_predicted
    from forge_hooks.output import runs

    verdicts = []
    for verdict in list_tests(repo, pushed):
        if not tree_standing_for(repo, verdict.commit or ""):
            note = "the working tree is not what is pushed, so its tests were not run"
            verdicts.append(verdict._replace(notes=[note]))
            continue
        ran = run_predicted(
            repo, verdict.tests, None, load_config(repo.root).loop_threshold, runs.echo_aside
        )
        runs.report(ran)
        if ran.run.outcome != "passed":
            verdicts.append(Verdict([], refusal="the predicted tests did not pass"))
    return verdicts


def gate(repo: Repo, pushed: list[Pushed]) -> list[Verdict]:
    verdicts = []
    for push in pushed:
        proof = proof_for(repo, _tree_of(repo, push))
        if proof.state != "passing":
            remedy = "run the tests on it with `forge run -- COMMAND`"
            refusal = f"{push.tip[:8]} has no passing run ({proof.reason}); {remedy}"
            verdicts.append(Verdict([], refusal=refusal))
    return verdicts


def _unproven(repo: Repo, push: Pushed) -> list[Prediction]:
    if proof_for(repo, _tree_of(repo, push)).state == "passing":
        return []
    change = read_tree(repo, push.base, push.tip, hunks=False)
    return predict_change(repo, change, lately_failed(Journal(repo.git_dir)), indexing).tests


def _tree_of(repo: Repo, push: Pushed) -> str:
    has_runs = next(Journal(repo.git_dir).read("run"), None)
    return (has_runs and tree_standing_for(repo, push.tip)) or repo.resolve(push.tip, "tree") or ""
