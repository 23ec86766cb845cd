"""Run an agent in a loop with a brake: act, verify, record, decide.

Progress is fewer failures in the verify run with no test weakened, or a rise in the
score; never what the agent says. After two rounds without any, --fallback runs once,
and if that does not help the work goes back to its owner. Exit 0 only when it is done:
the gate passes, and the reviewer, if there is one, has nothing to say.

A shell runs each COMMAND at the root, with FORGE_ITERATION, FORGE_STALLED (rounds
without progress) and FORGE_ADVICE set.
"""

import argparse

from forge_analyzers.actions.drive import Drive, Orders, Round
from forge_analyzers.base.journal import TERMINAL
from forge_analyzers.base.text import count
from forge_analyzers.reviewer.programs import chosen_reviewer
from forge_analyzers.session.work import Work
from forge_hooks.cli.commands import Reply
from forge_hooks.cli.commands._options import add_reviewer_option, at_least
from forge_hooks.output.terminal import echo, echo_aside, paint, say

_EXIT_CODES = {"done": 0, "interrupted": 130}


def configure(parser: argparse.ArgumentParser) -> None:
    add, number = parser.add_argument, at_least(1)
    add("--act", required=True, metavar="COMMAND", help="starts the agent")
    add("--verify", required=True, metavar="PROFILE", help="a profile of the configuration")
    add("--max-iterations", required=True, type=number, metavar="N", help="the cap on rounds")
    add("--max-seconds", type=number, default=3600, metavar="N", help="in all (default: 3600)")
    add("--eval", metavar="COMMAND", help="prints a score; higher is better")
    add("--fallback", metavar="COMMAND", help="tried once, on a stall")
    add("--owner", metavar="NAME", help="whom to hand back to (default: the task's owner)")
    add_reviewer_option(parser)


def run(args: argparse.Namespace) -> Reply:
    work = Work(session=TERMINAL)
    limits = (args.max_iterations, args.max_seconds)
    orders = Orders(args.act, work.config.profile(args.verify), *limits, args.fallback, args.eval)
    orders = orders._replace(reviewer=chosen_reviewer(work.repo, args.reviewer))
    task = work.standing.task
    owner = args.owner or (task and task.owner) or work.repo.ask("config", "user.name")
    shown = echo_aside if args.json else echo
    drive = Drive(work.repo, orders, work.config.loop_threshold, shown)
    outcome = drive.go(_tell)
    iterations, diagnosis = drive.rounds[-1].iteration, drive.advice()
    verdict = paint(outcome, "green" if outcome == "done" else "red", "bold")
    lines = [f"{verdict}  after {count(iterations, 'iteration')}"]
    if outcome != "done":
        lines[0] += paint(f"; back to {owner or 'you'}")
        lines += [f"  {paint(line)}" for line in diagnosis.split("\n") if line]
        unsaid = [reason for reason in drive.gate.reasons if reason not in diagnosis]
        lines.append(paint(f"  gate: {'; '.join([drive.gate.verdict, *unsaid])}", "dim"))
    data = {"outcome": outcome, "iterations": iterations, "owner": owner, "rounds": drive.rounds}
    data |= {"diagnosis": diagnosis, "gate": drive.gate.brief}
    return Reply(data, "\n".join(lines), _EXIT_CODES.get(outcome, 1))


def _tell(found: Round) -> None:
    name = f"iteration {found.iteration}" if found.step == "act" else found.step
    facts = ["passes" if found.passed else f"{found.failing or 'still'} failing"]
    if found.score is not None:
        facts.append(f"score {found.score:g}")
    if found.weakened:
        facts.append("a test was weakened")
    if found.objections:
        facts.append(f"{count(len(found.objections), 'objection')} from the reviewer")
    if found.step != "start":
        facts.append("progress" if found.progress else "no progress")
    say(f"{name}: {', '.join(facts)}", "cyan")
