"""One algorithm on every target, with Paper 2's measures."""

from dataclasses import replace
from typing import Any

from mbexplorer import limits
from mbexplorer.api.methods import (
    can_calibrate,
    title_of,
)
from mbexplorer.api.trace_jobs import (
    Recording,
)
from mbexplorer.explain.traces import (
    doubt_sentence,
    possible_classes,
    result_of,
    sparse_warning,
)
from mbexplorer.render.player import colored
from mbexplorer.wording import counted, shown_set
from mbexplorer_app import components
from mbexplorer_app.traces.runs import RunRequest, RunSettings, Subject


def show(subject: Subject, settings: RunSettings) -> None:
    key = subject.key(replace(settings, target=""))
    data = RunRequest.of(subject, settings).compute(
        "Running on every target", "targets", key, _survey
    )
    components.mount("targets", data | {"id": key}, "player/tracing", "targets/targets")


def _survey(request: RunRequest) -> dict[str, Any]:
    subject, settings = request.subject, request.settings
    found = request.start().run_all(_row, limits.ALL_TARGETS_SECONDS)
    rows = found.runs
    classes = possible_classes(has_model=subject.has_truth, has_data=settings.rows is not None)
    exact = sum(row["pr_distance"] == 0 for row in rows)
    share = f"found the true boundary of {exact:,} of" if subject.has_truth else "ran on"
    sentence = f"{title_of(settings.algorithm)} {share} {counted(len(rows), 'target')}."
    if left := found.left:
        seconds = limits.ALL_TARGETS_SECONDS
        sentence += f" After {seconds} seconds, {left:,} more were left to the command line."
    return {
        "summary": found.summary,
        "warning": doubt_sentence(sum(bool(row["warning"]) for row in rows), len(rows)),
        "canCalibrate": can_calibrate(settings.options.test, settings.options.df),
        "runs": rows,
        "classes": colored(classes),
        "sizes": [
            {"size": size, "counts": [found.by_size[size, each.code] for each in classes]}
            for size in sorted({size for size, _ in found.by_size})
        ],
        "sentence": f"{sentence} Pick one to see its trace.",
    }


def _row(trace: Recording) -> dict[str, Any]:
    return {"target": trace.target, "outcome": _outcome(trace), "warning": sparse_warning(trace)}


def _outcome(trace: Recording) -> str:
    if trace.boundary is not None and trace.true_boundary is None:
        return shown_set(trace.boundary)
    return (
        "✓ exact"
        if trace.boundary == trace.true_boundary is not None
        else result_of(trace).headline
    )
