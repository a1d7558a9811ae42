"""A new test, algorithm, estimator or format is one entry in one list."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import mbexplorer
from mbexplorer.discovery.algorithms.catalog import ENTRIES


@pytest.mark.slow
def test_new_entries_reach_the_api_the_commands_the_pages_and_sweeps(tmp_path):
    program = Path(__file__).with_name("plugged_in.py")
    env = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, program]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr[-3000:]


@pytest.mark.slow
@pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
def test_an_algorithm_is_exact_where_its_entry_says_and_nowhere_else(entry):
    claims = {False: entry.exact_on != "neither", True: entry.exact_on == "all graphs"}
    for latents, is_exact in claims.items():
        # The search for a flaw ends at the first, so it can have the full number of graphs.
        found = mbexplorer.check(
            entry.name, latents=latents, **({"graphs": 200} if is_exact else {})
        )
        assert (found is None) == is_exact, latents


@pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
def test_every_phase_of_a_run_has_a_sentence_and_lights_a_line(entry):
    phases = {step.phase for step in mbexplorer.trace("asia", "either", entry.name).steps}
    # Only a test on data proposes pairs.
    assert phases == {phase for line in entry.pseudocode for phase in line.phases} - {"pairs"}
    assert phases <= entry.phases.keys()


def test_an_unknown_test_is_refused_with_the_known_ones():
    with pytest.raises(mbexplorer.InputError, match=r"no test named 'chi'\. Choose from g"):
        mbexplorer.trace("asia", "dysp", rows=100, test="chi")
