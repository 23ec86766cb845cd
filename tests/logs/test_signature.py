import gzip
import json
import runpy
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forge_analyzers.base.errors import ForgeError
from forge_analyzers.base.journal import plain
from forge_analyzers.runners.logs import reader
from forge_analyzers.runners.read_log import read_log, read_text
from forge_analyzers.runners.tools import all_tools
from forge_analyzers.runners.xml_reports import read_junit

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
with gzip.open(BENCHMARKS / "cases/failures-dev.jsonl.gz", "rt", encoding="utf-8") as rows:
    CASES = [json.loads(row) for row in rows]
LOGS = st.sampled_from([c["output"] for c in CASES if "ci-prefix" not in c["noise"]])
XML = """<?xml version="1.0" encoding="UTF-8"?>
<testsuite name="shop.CartTest" failures="0">
  <testcase classname="shop.CartTest" name="adds(int)[2]"><failure type="java.lang.AssertionError">
    <![CDATA[java.lang.AssertionError: expected: <4> but was: <é>
    at shop.CartTest.adds(CartTest.java:7)]]></failure></testcase>
  <testcase classname="shop.CartTest" name="adds(int)[1]"/>
  <testcase classname="shop.CartTest" name="retried"><flakyFailure message="once"/></testcase>
  <testcase classname="shop.CartTest" name="later"><skipped/></testcase>
</testsuite>
"""


def failing(error, test="test_a"):
    return f"FAILED tests/test_a.py::{test} - {error}\n"


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("assert <Cart object at {}> is None", "0x7f25aeddc990", "0x1045e3d90"),
        ("OSError: no '{}/a.csv'", "/tmp/tmpbif1k0b_", r"C:\Users\me\AppData\Local\Temp\tmp1x"),
        ("OSError: no '{}'", "/tmp/tmpbif1k0b_.csv", "/tmp/tmpqqzyxwvu.csv"),
        ("ImportError: in ({}/shop/a.py)", "/home/dev", "/srv/ci/job-7"),
        ("OSError: cannot reach localhost:{}", "8080", "49152"),
        ("TimeoutError: gave up after {}", "738ms", "1.2s"),
        ("KeyError: locked since {}", "2026-01-02 03:04:05", "2026-11-12T13:14:15.161Z"),
        ("KeyError: request id {}", "a81bc9f2", "77f0e1d3"),
        ("assert {} == set()", "{'a', 'b'}", "{'b', 'a'}"),
        ("ValueError: API_TOKEN={}", "first-1", "second-2"),
    ],
)
def test_noise_leaves_the_signature_alone(template, one, other):
    first, second = (read_text(failing(template.format(value))) for value in (one, other))
    assert first.signature == second.signature is not None


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("0x2a", "0x2b"),
        ("0xdeadbeef", "0xcafebabe"),
        ("'30s'", "'45s'"),
        ("'2024-02-29 10:00:00'", "'2024-02-29 11:00:00'"),
        ("'/orders/7'", "'/users/7'"),
        ("'localhost:8080'", "'localhost:9090'"),
        ("'d41d8cd98f00b204e9800998ecf8427e'", "'0cc175b9c0f1b6a831c399e269772661'"),
        ("[1, 2]", "[2, 1]"),
    ],
)
def test_an_asserted_value_changes_the_signature_but_not_the_family(one, other):
    first, second = (read_text(failing(f"assert {value} == 4")) for value in (one, other))
    assert first.signature != second.signature
    assert first.family == second.family


@pytest.mark.parametrize("repeats", [50, 30_000])
def test_different_bugs_under_one_banner(repeats):
    banner = "Welcome to the build farm\n" * repeats
    bugs = [failing("KeyError: 'a'"), failing("KeyError: 'a'", "test_b"), "fatal: no disk\n"]
    assert len({read_text(banner + bug).signature for bug in bugs} - {None}) == 3


@pytest.mark.parametrize("complaint", ["a.c:{}:1: error: no type\n", "a.zz:{}:1: unused (lint)\n"])
def test_one_complaint_in_fewer_places_is_another_signature(complaint):
    def signature(*lines):
        return read_text("".join(map(complaint.format, lines))).signature

    assert signature(1, 2) == signature(5, 9) != signature(1, 2, 3)


@given(st.permutations([failing(f"assert {n} == 0", f"test_{n}") for n in range(4)]))
def test_order_and_neighbours_do_not_matter(lines):
    reading = read_text("".join(lines))
    assert reading.signature == read_text("".join(sorted(lines))).signature
    assert reading.failures[0].signature == read_text(lines[0]).failures[0].signature


@given(
    LOGS | st.just(XML),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n"]),
    st.integers(1, 300),
)
def test_encoding_line_ends_and_chunks_do_not_matter(log, encoding, line_end, size):
    data = log.replace("\r\n", "\n").replace("\n", line_end).encode(encoding)
    chunks = (data[start : start + size] for start in range(0, len(data), size))
    assert read_log(chunks) == read_text(log)
    assert next(chunks, None) is None


@given(LOGS, st.sampled_from(["2026-01-02T03:04:05.0000000Z ", "#7 1.25 ", "web-1  | "]))
def test_a_ci_prefix_does_not_matter(log, prefix):
    assert read_text("".join(prefix + line for line in log.splitlines(True))) == read_text(log)


@given(st.lists(LOGS, min_size=1, max_size=4), st.randoms(use_true_random=True))
def test_scraps_of_logs_give_a_consistent_reading(logs, random):
    lines = [line for log in logs for line in log.splitlines() if random.random() < 0.7]
    lines = [line[: random.randrange(80)] if random.random() < 0.1 else line for line in lines]
    reading = read_text("\n".join(lines))
    assert bool(reading.signature) == bool(reading.family) == bool(reading.failures)
    assert reading.failed or not reading.failures


def test_what_is_kept_is_bounded_and_says_so(monkeypatch):
    monkeypatch.setattr(reader, "MAX_PROBLEMS", 3)
    log = "".join(failing("KeyError: " + "x " * 9_000, f"test_{n}") for n in range(9))
    reading = read_text(log)
    assert (len(reading.failures), reading.complete) == (3, False)
    assert len(reading.failures[0].message) == 500


def test_a_log_copied_from_a_web_page():
    log = failing("assert 3 == 4")
    assert read_text(log.replace(" ", "\xa0")) == read_text(log)


def test_junit_xml():
    reading = read_junit(XML.encode())
    assert reading.tests == [
        (None, "CartTest::adds", "failed"),
        (None, "CartTest::retried", "passed"),
        (None, "CartTest::later", "skipped"),
    ]
    (failure,) = reading.failures
    assert (failure.kind, failure.message) == ("AssertionError", "expected: <4> but was: <é>")
    assert failure.frames == [("CartTest.java", 7, "shop.CartTest.adds")]
    assert read_junit(b"<testsuites/>").failed is None


@pytest.mark.parametrize("data", [b"", b"<html/>", b'<testsuite><testcase name="a"/><testca'])
def test_a_broken_report_is_never_a_pass(data):
    assert read_log([data]).failed is None
    with pytest.raises(ForgeError, match="cannot read the JUnit XML report"):
        read_junit(data)


@pytest.mark.parametrize(("readers", "f1"), [(all_tools, 0.99), (list, 0.9)], ids=["on", "off"])
def test_the_benchmark(monkeypatch, readers, f1):
    monkeypatch.setattr("forge_analyzers.runners.read_log.all_tools", readers)
    scorer = runpy.run_path(str(BENCHMARKS / "failures.py"))
    counts = Counter()
    for runner in {case["runner"] for case in CASES}:
        runs = [(c, plain(read_text(c["output"]))) for c in CASES if c["runner"] == runner]
        counts += scorer["score"](runs, [])
    figures = scorer["figures"](counts)
    assert figures["f1"] >= f1
    assert min(figures["plain_recall"], figures["failed_accuracy"]) >= 0.99
    assert figures["false_merge"] == figures["secrets_leaked"] == 0


def test_the_command_compares_files(project):
    logs = {"é a.log": "assert 3 == 4", "b.log": "assert 3 == 4", "c.log": "assert 5 == 4"}
    project.write({name: failing(error) for name, error in logs.items()})
    runs = project.data("signature", *logs)["runs"]
    assert [run["file"] for run in runs] == list(logs)
    assert runs[0]["failures"][0]["test"] == "test_a"
    text = project.forge("signature", *logs).stdout
    assert "the same failure as in é a.log" in text
    assert "as in é a.log, but with other values" in text


def test_the_command_shows_control_characters_as_text(project):
    done = project.forge("signature", stdin=failing("KeyError: \x07\x9b2J ##[group]"))
    assert done.returncode == 0
    assert r"KeyError: \x07\x9b2J ##\[group]" in done.stdout


def test_the_command_names_a_missing_file(project):
    done = project.forge("signature", "gone.log")
    assert done.returncode == 2
    assert "cannot read the log gone.log" in done.stderr
