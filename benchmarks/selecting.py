"""How well and how fast `select` works. Name parts to run only those: `selecting.py noise speed`.

bnlearn is measured if RSCRIPT names an Rscript that has it, or one is on the path.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import warnings
from collections import defaultdict
from functools import cache, partial
from itertools import product, repeat
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd

import mbexplorer
from mbexplorer.api.selecting import select_in
from mbexplorer.discovery.algorithms.catalog import BUILT_IN
from mbexplorer.discovery.metrics import pr_distance
from mbexplorer.discovery.running import Options, Tracer
from mbexplorer.io.tables.csv_writing import write_csv
from mbexplorer.model.sampling import sample

# The method and α were chosen on these networks, with the seeds 10 and 11.
TUNED = ("child", "alarm", "insurance", "mildew")
UNSEEN = ("sachs", "water", "barley", "hailfinder", "hepar2", "win95pts")
SIZES = (800, 4_000)
HERE = Path(__file__).parent
RSCRIPT = os.environ.get("RSCRIPT") or shutil.which("Rscript")
model_of = cache(mbexplorer.load_model)


def distance(network, found):
    model = model_of(network)
    truths = {name: mbexplorer.markov_boundary(model, name) for name in model.graph.measured}
    return np.mean([pr_distance(found.get(name, ()), truth) for name, truth in truths.items()])


def traced(data, algorithm, options):
    tracer = Tracer.of(None, data, options)
    return {name: tracer.run(BUILT_IN[algorithm], name).boundary for name in data.names}


def by_bnlearn(samples):
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, str(number)) for number in range(len(samples))]
        for file, data in zip(files, samples.values(), strict=True):
            file.write_text(write_csv(data), encoding="utf-8")
        printed = subprocess.check_output([RSCRIPT, HERE / "selecting.R", *files], text=True)
    found, cases = defaultdict(dict), list(samples)
    for number, method, target, *boundary in map(str.split, printed.splitlines()):
        found[f"bnlearn {method}", cases[int(number)]][target] = boundary
    return found


def accuracy(networks, seeds, peers=False):
    cases = product(networks, SIZES, range(seeds))
    samples = {case: sample(model_of(case[0]), *case[1:]) for case in cases}
    found = by_bnlearn(samples) if peers else {}
    for case, data in {} if peers else samples.items():
        found["select", case] = {run.target: run.boundary for run in select_in(data).runs}
        found["FBED, calibrated, 0.01", case] = traced(data, "fbed", Options(0.01, "calibrated"))
        found["IAMB, the defaults", case] = traced(data, "iamb", Options())
    distances = defaultdict(lambda: defaultdict(list))
    for (method, (network, rows, _)), boundaries in found.items():
        distances[method][network, rows].append(distance(network, boundaries))
    print(f"PR distance at {SIZES} rows, mean of {seeds} seeds: {', '.join(networks)}")
    for method, each in distances.items():
        means = np.mean(list(each.values()), axis=1)
        pairs = "  ".join(f"{few:.2f}/{many:.2f}" for few, many in means.reshape(-1, 2))
        print(f"  {method:32}{pairs}  mean {means.mean():.3f}")


def peers():
    if not RSCRIPT:
        return print("bnlearn was not measured: set RSCRIPT to an Rscript that has it.")
    return accuracy(TUNED, 5, peers=True)


def noisy_table(rows, columns, numeric, seed=0):
    """V0 to V3 drive T through a logistic link, and the rest are noise."""
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rows, columns)) if numeric else rng.integers(2, size=(rows, columns))
    causes = values[:, :4] if numeric else 2 * values[:, :4] - 1
    target = 0.6 * causes.sum(axis=1) + rng.logistic(size=rows) > 0
    return pd.DataFrame(values).add_prefix("V").assign(T=target)


def noise():
    for numeric in (False, True):
        tables = (noisy_table(1_000, 204, numeric, seed) for seed in range(20))
        found = [set(mbexplorer.select(table, "T").runs[0].boundary) for table in tables]
        true = [len(names & {"V0", "V1", "V2", "V3"}) for names in found]
        others = [len(names) - hits for names, hits in zip(found, true, strict=True)]
        print(
            f"4 true and 200 noise columns, {'numeric' if numeric else 'binary'}: all 4 in"
            f" {true.count(4)} of 20 tables; {np.mean(others):.1f} others, at most {max(others)}"
            " (goal 3)"
        )


def cancer():
    from sklearn.datasets import load_breast_cancer
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import RepeatedStratifiedKFold, cross_validate
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    X, y = load_breast_cancer(return_X_y=True, as_frame=True)
    folds = RepeatedStratifiedKFold(n_splits=5, n_repeats=4, random_state=0)
    for first in ([], [mbexplorer.BoundarySelector()]):
        pipeline = make_pipeline(*first, StandardScaler(), LogisticRegression(max_iter=1000))
        found = cross_validate(pipeline, X, y, cv=folds, scoring="roc_auc", return_estimator=True)
        kept = [fitted[-1].n_features_in_ for fitted in found["estimator"]]
        auc = found["test_score"].mean()
        print(f"Breast cancer: AUC {auc:.4f} with {np.mean(kept):.1f} columns, at most {max(kept)}")


def best_time(action, runs):
    times = []
    for _ in range(runs):
        start = process_time()
        action()
        times.append(process_time() - start)
    return min(times)


def iamb_by_bnlearn(table):
    """Yields the CPU time of one more run each time, so that ours can take turns with it."""
    script = """
        rows <- read.csv(commandArgs(TRUE), colClasses = "factor")
        run <- function() lapply(names(rows), bnlearn::learn.mb, x = rows, method = "iamb")
        asked <- file("stdin", "r")
        while (length(readLines(asked, 1))) cat(sum(system.time(run())[1:2]), fill = TRUE)
    """
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(file := Path(folder, "rows.csv"), index=False)
        with subprocess.Popen([RSCRIPT, "-e", script.strip(), file], **pipes) as process:
            while True:
                print(file=process.stdin, flush=True)
                yield float(process.stdout.readline())


def speed():
    """CPU times. Ours include reading the DataFrame."""
    table = mbexplorer.sample("alarm", 20_000)
    peer = iamb_by_bnlearn(table) if RSCRIPT else repeat(np.nan)
    turns = [(best_time(partial(mbexplorer.select, table), 1), next(peer)) for _ in range(15)]
    ours, theirs = np.min(turns, axis=0)
    print(f"Every target of ALARM at 20,000 rows, best of 15: {ours:.3f} s")
    if RSCRIPT:
        peer.close()
        print(f"  bnlearn's IAMB {theirs:.3f} s: {theirs / ours:.1f}× (goal 3×)")
    for numeric in (False, True):
        wide = noisy_table(10_000, 1_000, numeric)
        seconds = best_time(partial(mbexplorer.select, wide, "T"), 2)
        kind = "numeric" if numeric else "categorical"
        goal = "5 times the release's" if numeric else "2 s"
        print(f"One target, 1,000 {kind} columns and 10,000 rows: {seconds:.2f} s (goal {goal})")


PARTS = {
    "accuracy": partial(accuracy, TUNED, 5),
    "unseen": partial(accuracy, UNSEEN, 2),
    "peers": peers,
    "noise": noise,
    "cancer": cancer,
    "speed": speed,
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    for part in sys.argv[1:] or PARTS:
        PARTS[part]()
