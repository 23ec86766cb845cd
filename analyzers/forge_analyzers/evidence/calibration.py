"""Estimates against actual sizes, and predicted tests against what happened."""

from collections import Counter
from statistics import mean, median
from typing import NamedTuple

from forge_analyzers.base.journal import Journal

_MAX_LINES = 100_000  # more is a slip of the finger, or an import of other people's code


class Estimate(NamedTuple):
    estimate: int
    actual: int


class Estimates(NamedTuple):
    tasks: int
    median_ratio: float | None  # actual over estimated; None with no data
    within: float | None  # the share that kept to their estimate
    rows: list[Estimate]  # newest first
    skipped: dict[str, int]  # by reason


class Predictions(NamedTuple):
    runs: int
    failing_runs: int
    hit_rate: float | None  # of the failing runs, those in which a predicted test failed
    first_hit_rate: float | None  # those in which the likeliest did
    brier: float | None  # the mean square of score minus outcome; 0 is perfect
    skipped: dict[str, int]


class Calibration(NamedTuple):
    estimates: Estimates
    predictions: Predictions


def calibrate(journal: Journal) -> Calibration:
    return Calibration(_estimates(journal), _predictions(journal))


def _estimates(journal: Journal) -> Estimates:
    rows, skipped = [], Counter[str]()
    for record in journal.read("outcome"):
        estimate, actual = record.get("estimate"), record.get("actual")
        if estimate is None:
            skipped["no estimate"] += 1
        elif actual is None:
            skipped["unmeasured"] += 1
        elif 0 in (estimate, actual):
            skipped["zero"] += 1
        elif not all(type(size) is int and 0 < size <= _MAX_LINES for size in (estimate, actual)):
            skipped["out of range"] += 1
        else:
            rows.append(Estimate(estimate, actual))
    ratio = round(median(row.actual / row.estimate for row in rows), 2) if rows else None
    return Estimates(len(rows), ratio, _mean([r.actual <= r.estimate for r in rows]), rows, skipped)


def _predictions(journal: Journal) -> Predictions:
    hits, firsts, errors, skipped = [], [], [], Counter[str]()
    runs = 0
    for record in journal.read("prediction"):
        tests: list[tuple[float, bool | None]] = record.get("tests", [])
        known = [(score, failed) for score, failed in tests if failed is not None]
        if not known and not record.get("failed"):
            skipped["unmeasured"] += 1
        elif not all(0 <= score <= 1 for score, _ in known):
            skipped["out of range"] += 1
        else:
            runs += 1
            errors += [(score - failed) ** 2 for score, failed in known]
            if record.get("failed"):
                hits.append(any(failed for _, failed in known))
                firsts.append(bool(tests and tests[0][1]))
    return Predictions(runs, len(hits), _mean(hits), _mean(firsts), _mean(errors), skipped)


def _mean(values: list[bool] | list[float]) -> float | None:
    return round(float(mean(values)), 3) if values else None
