"""A loop that only the person sees: prompts that report the same failure after each fix."""

import re

from forge_analyzers.base.config import load_config
from forge_analyzers.base.text import count, listed, quote
from forge_analyzers.session.prompts import accepts, meaning_of
from forge_analyzers.session.record import Turn

_OPENING = 300  # characters, after which a prompt has turned to logs or to other things
_WRONG = (
    r"(?:not|no|\w+n'?t|cannot|never|nothing|fail\w*|broken?|breaks?|crash\w*|errors?|wrong|bugs?"
    r"|same|there|happen\w*|occur\w*|exists?|persists?|see(?:ing)?|get(?:s|ting)?|show(?:s|ing)"
    r"|throw\w*|hang\w*|stuck|missing|empty|blank|slow|red|off|too|says|returns|gives)"
)
_FAULT = r"(?:error|problem|issue|failure|bug|crash|result)"
_GOES_ON = (
    rf"\bstill (?:\w+ ){{0,3}}{_WRONG}\b"
    r"|(?:^|\b(?:is|are|it's) )still (?!work|fine|ok|good|need|valid|true|pass|use|want|runn)"
    r"|\b(?:did|does|has)(?:n'?t| not) (?:fix|help|solve|resolve)|\bdid(?:n'?t| not) work"
    r"|(?:n'?t|not) (?:fixed|solved|resolved|work(?:ing)? either)\b"
    rf"|(?:^|[.,!] )(?:(?:the |exact )*same (?:\w+ )?{_FAULT}"
    r"|no (?:changes?|difference|luck)(?:$|[.,!])|nothing (?:has )?changed)"
    rf"|\b(?:get|gets|getting|got|see|seeing) the same {_FAULT}"
    rf"|\b{_FAULT} (?:persists|remains|is back)|\b(?:fail\w*|broken?|crash\w*) again"
    r"|[還还]是(?:[沒没不會会]|一[樣样]|存在)|まだ.{0,12}(?:ない|ません|エラー)"
    r"|\b(?:sigue (?:sin|fallando|igual)|todavía no|ainda não|immer noch|toujours (?:pas|la même))"
)
# "Make sure that it still shows the total" reports nothing.
_WISH = r"\b(?:should|must|will|would|can|could|to|sure|ensure|if|whether|that it)\b[^.,;!?]*$"
_LOG = r"(?m)(?:Error|Exception|\berror|ERROR|\bpanic|failed)\b\S*(?::| TS\d)|^\W*(?:FAIL|✗)"


def repeated_report(root: str, turns: list[Turn]) -> str | None:
    """What to tell the agent, if the newest prompt reports a failure that fixes have not ended."""
    report = turns[-1]["prompt"]
    attempts: list[list[str]] = []
    edited: list[str] = []
    for turn in reversed(turns[:-1]) if _may_repeat(report) else ():
        edited, prompt = edited + turn["changed"], turn["prompt"]
        if not _may_repeat(prompt) and (accepts(prompt) or meaning_of(prompt, report) == "none"):
            continue  # a question or a go-ahead, within one attempt
        if not (_repeats(report, prompt) and (edited or attempts)):
            break
        attempts += [edited] if edited else []
        report, edited = prompt, []
    if len(attempts) < 2 or len(attempts) + 1 < load_config(root).loop_threshold:
        return None
    files = dict.fromkeys(path for attempt in attempts for path in attempt)
    return (
        f"The user reports the same failure after {count(len(attempts), 'attempt')}, which edited"
        f" {listed([quote(path, 80) for path in files], 4)}. Before you edit again, reproduce it"
        " with a test or a command, and find the root cause."
    )


def _may_repeat(prompt: str) -> bool:
    return _says_it_goes_on(prompt) or bool(re.search(_LOG, prompt))


def _says_it_goes_on(prompt: str) -> bool:
    text = " ".join(prompt[:_OPENING].lower().split())
    return any(not re.search(_WISH, text[: said.start()]) for said in re.finditer(_GOES_ON, text))


def _repeats(report: str, earlier: str) -> bool:
    """Where both hold a log, the logs decide: a new error is progress, whatever is said of it."""
    if re.search(_LOG, report) and re.search(_LOG, earlier):
        from forge_analyzers.runners.read_log import read_text

        now, then = ({f.signature for f in read_text(log).failures} for log in (report, earlier))
        if now and then:
            return now == then
        if report == earlier:
            return True
    return _says_it_goes_on(report)
