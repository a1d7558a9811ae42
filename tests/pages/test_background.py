import os
import time

import numpy as np
import psutil
import pytest
from threadpoolctl import threadpool_info

from mbexplorer import InputError, load_model, progress
from mbexplorer.discovery.algorithms.catalog import BUILT_IN
from mbexplorer.discovery.running import Options, Tracer
from mbexplorer.model.model import check_seed
from mbexplorer.model.sampling import sample
from mbexplorer.workers import Pool, WorkStopped
from mbexplorer_app.traces.runs import RunSettings, Subject, run_of


@pytest.mark.slow
def test_the_pool_queues_reports_and_stops_at_its_limit():
    pool = Pool(1)
    try:
        held = pool.submit(time.sleep, 500)
        reporting = pool.submit(progress.report, 0.25)
        refused = pool.submit(check_seed, -1)
        overlong = pool.submit(time.sleep, 500, seconds=0.1)
        assert [job.place for job in (held, reporting, refused, overlong)] == [0, 1, 2, 3]
        assert reporting.share is None
        held.cancel()
        assert (reporting.result(), reporting.share) == (None, 0.25)
        with pytest.raises(InputError, match="seed"):
            refused.result()
        with pytest.raises(WorkStopped, match=r"limit of 0\.1 seconds"):
            overlong.result()
    finally:
        pool.close()


@pytest.mark.slow
def test_a_library_that_a_job_loads_takes_one_core():
    pool = Pool(1)
    try:
        pool.submit(exec, "import sklearn.linear_model", {}).result()
        libraries = pool.submit(threadpool_info).result()
    finally:
        pool.close()
    assert {library["num_threads"] for library in libraries} == {1}


def test_a_trace_can_be_broken_off_for_a_worker_to_take_over():
    tracer = Tracer.of(load_model("alarm").graph, None, Options())
    with pytest.raises(progress.OutOfPatience), progress.patience(-1):
        tracer.run(BUILT_IN["ipc-mb"], "HR")
    assert tracer.run(BUILT_IN["ipc-mb"], "HR").boundary


@pytest.mark.parametrize(("name", "test"), [("asia", "g"), ("linear-butterfly", "linear")])
def test_a_step_is_explained_from_the_rows_that_decided_it(name, test):
    model = load_model(name)
    settings = RunSettings("iamb", model.graph.measured[-1], 300, 4, Options(test=test))
    run, whole = run_of(Subject(model), settings), sample(model, 300, 4)
    for step in run.trace.steps:
        again = run.request.job.test_at(step)
        assert again.measure(step.x, step.y, step.given)[0] == pytest.approx(step.g)
        assert np.array_equal(again.data.codes[step.y], whole.codes[step.y])


@pytest.mark.slow
def test_renewing_the_pool_ends_its_processes_and_loses_no_job():
    pool = Pool(1)
    try:
        pool.submit(time.sleep, 0.2)
        waiting = pool.submit(os.getpid)
        pool.renew()
        assert not psutil.pid_exists(waiting.result())
        assert psutil.pid_exists(pool.submit(os.getpid).result())
    finally:
        pool.close()
