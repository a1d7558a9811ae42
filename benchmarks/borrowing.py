"""Graded borrowing's average effects on public trials, and its speed, against their targets.

A whole trial gives the true effect. 300 of its rows play the trial, and the rest play records that
are biased by removing some of the treated who did well. Exits with 1 if a target is missed.
"""

import resource
import sys
import time
import warnings
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pandas as pd
from public_trials import lalonde, split, star, thornton

from mbexplorer.api.findimb import FitOptions, fit_frames, forecast_table
from mbexplorer.estimation.findimb.effects import averages
from mbexplorer.explain.findimb import Conclusion

SPLITS = 200
REMOVED = (0, 0.15, 0.3, 0.6)


def effects_of(records, trial, treatment="treatment", outcome="outcome"):
    options = FitOptions(treatment, outcome)
    return fit_frames(options, {"records": records, "trial": trial}).effects


def scores(effects, truth):
    """The root mean squared error, the coverage, and how often it is sure of the wrong sign."""
    error = np.sqrt(np.mean([(effect.estimate - truth) ** 2 for effect in effects]))
    covered = np.mean([effect.interval[0] <= truth <= effect.interval[1] for effect in effects])
    wrong = np.mean([abs(effect.positive - (truth > 0)) > 0.95 for effect in effects])
    return error, covered, wrong


def verdict(what, is_met):
    print(f"{what}: {'met' if is_met else 'MISSED'}", flush=True)
    return is_met


def biased_records(name, rows):
    arm = rows["treatment"].max()
    shares = (rows["outcome"] == "yes").groupby(rows["treatment"]).mean()
    truth = effects_of(rows, rows).by_method(arm, "yes")["trial"].estimate
    print(f"\n{name}: {len(rows):,} rows, effect {truth:.3f} ({np.diff(shares)[0]:.3f} unadjusted)")
    print(f"{'Removed':>7}  {'Method':<18}{'Error':>7}{'Of trial':>10}{'Covers':>8}{'Wrong':>8}")
    graded = []
    for removed in REMOVED:
        runs = [effects_of(*split(rows, removed, s)).by_method(arm, "yes") for s in range(SPLITS)]
        found = {method: scores([run[method] for run in runs], truth) for method in averages()}
        for method, (error, covered, wrong) in found.items():
            ratio = error / found["trial"][0]
            cells = f"{error:7.3f}{ratio:10.2f}{covered:8.1%}{wrong:8.1%}"
            print(f"{removed:7.0%}  {averages()[method].title:<18}{cells}")
        graded.append((found["graded"][0] / found["trial"][0], *found["graded"][1:]))
    ratios, covered, wrong = np.transpose(graded)
    yield verdict("With no bias, at most 0.65 of the trial's error", ratios[0] <= 0.65)
    yield verdict("At worst, at most 1.3 of it", ratios.max() <= 1.3)
    yield verdict("Coverage of at least 78%", covered.min() >= 0.78)
    yield verdict("Over 95% sure of the wrong sign in at most 5%", wrong.max() <= 0.05)


def external_controls():
    conclusion = Conclusion(effects_of(*lalonde(), "treat", "re78"))
    found = conclusion.contrasts["1"]
    print(f"\nLaLonde with the CPS controls\n{conclusion.sentence}\n{conclusion.partial_borrowing}")
    print(f"Trial alone: {found['trial'].estimate:,.0f} ({conclusion.span(found['trial'])})")
    low, high = found["graded"].interval
    yield verdict("The interval holds the trial's estimate", low <= found["trial"].estimate <= high)
    yield verdict("It says so", conclusion.partial_borrowing.startswith("Only controls"))


def made_up(rows, seed, are_numbers, columns=40):
    """Covariates, of which five matter to a binary outcome."""
    rng = np.random.default_rng(seed)
    draw = rng.standard_normal if are_numbers else lambda size: rng.integers(2, size=size)
    table = {f"z{i}": draw(rows) for i in range(columns)} | {
        "treatment": rng.integers(2, size=rows)
    }
    odds = sum(table[f"z{i}"] - table[f"z{i}"].mean() for i in range(5)) / 2 + table["treatment"]
    return pd.DataFrame(table | {"outcome": odds + rng.logistic(size=rows) > 0.5}, copy=False)


def time_and_memory(rows, are_numbers):
    """Least CPU seconds of three from DataFrames to both methods' effects, and then to units."""
    warnings.simplefilter("ignore", UserWarning)
    frames = {"records": made_up(rows, 0, are_numbers), "trial": made_up(1000, 1, are_numbers)}

    def run():
        start = time.process_time()
        findings = fit_frames(FitOptions("treatment", "outcome"), frames)
        findings.effects.to_frame()
        middle = time.process_time()
        findings.regressions.units.ranges(findings.study.experimental, 0.9)
        return middle - start, time.process_time() - start

    seconds = np.min([run() for _ in range(3)], axis=0)
    return *seconds, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def speed():
    for are_numbers in (False, True):
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
            small, large = fresh.map(time_and_memory, [100_000, 1_000_000], [are_numbers] * 2)
        print(f"\n40 {'numeric' if are_numbers else 'binary'} covariates, and 1,000 trial rows")
        for rows, found in (("100,000", small), ("1,000,000", large)):
            print(
                "{} records: effects {:.2f} s, with units {:.2f} s, {:.2f} GB".format(rows, *found)
            )
        yield verdict("100,000 records in under 1 s", small[1] < 1)
        yield verdict("Ten times the rows in under 15 times the time", large[1] < 15 * small[1])
        yield verdict("Within 2 GB", large[2] < 2)


def width():
    """Least CPU seconds of two, for all that the command computes with --json."""

    def seconds(columns, are_numbers):
        tables = {"records": (10_000, 0), "trial": (500, 1)}
        frames = {name: made_up(*size, are_numbers, columns) for name, size in tables.items()}
        start = time.process_time()
        findings = fit_frames(FitOptions("treatment", "outcome"), frames)
        findings.regressions.compute()
        forecast_table(findings, None, None)
        return time.process_time() - start

    for are_numbers in (False, True):
        print(f"\n10,000 + 500 rows of {'numeric' if are_numbers else 'binary'} covariates")
        found = {n: min(seconds(n, are_numbers) for _ in range(2)) for n in (200, 800, 2000)}
        print(", ".join(f"{n:,} columns {spent:.1f} s" for n, spent in found.items()))
        yield verdict(
            "2.5 times the columns in under 3 times the time", found[2000] < 3 * found[800]
        )


PARTS = {
    "star": lambda: biased_records("STAR", star()),
    "thornton": lambda: biased_records("Thornton", thornton()),
    "lalonde": external_controls,
    "speed": speed,
    "width": width,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    results = [met for name in sys.argv[1:] or PARTS for met in PARTS[name]()]
    sys.exit(not all(results))
