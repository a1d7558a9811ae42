from dataclasses import FrozenInstanceError

import pytest
from streamlit.testing.v1 import AppTest

from mbexplorer import load_model
from mbexplorer_app.experiments.settings import ExperimentSettings
from mbexplorer_app.widgets.settings import Choice, Choices, Number, Setting, Settings, Switch


class Sample(Settings, page="sample"):
    target = Choice(lambda s: s.model.graph.measured, lambda s: s.model.outcome)
    given = Choices(lambda s: [n for n in s.model.graph.measured if n != s.target])
    row_count = Number(10, 100, 50)
    level = Number(0.0, 1.0, 0.05, key="alpha")
    skip = Switch(True)


def record(**stored):
    return Sample(load_model("bow"), {f"sample.{k}": v for k, v in stored.items()})


@pytest.mark.parametrize("junk", [None, "gone", -3, 1e9, float("nan"), {"a": 1}, [["X"]]])
def test_a_stored_value_that_does_not_fit_reads_as_the_default(junk):
    read = record(**dict.fromkeys(["target", "given", "row-count", "alpha", "skip"], junk))
    assert (read.target, read.given, read.row_count, read.level) == ("Y", (), 50, 0.05)
    assert read.skip is True


def test_options_follow_the_model_and_the_other_fields():
    assert record(given=["X", "Y", "X"]).given == ("X",)
    assert record(given=["X", "Y"], target="X").given == ("Y",)


def test_a_record_is_frozen():
    with pytest.raises(AttributeError):
        record().skip = False
    with pytest.raises(FrozenInstanceError):
        record().stored = {}


def test_widgets_store_under_the_fields_keys():

    def page():
        from mbexplorer_app.widgets.settings import Choice, Number, Settings

        class Sample(Settings, page="sample"):
            row_count = Number(10, 100, 50)
            target = Choice()

        Sample.row_count.between(10, 20).input("Rows")
        Sample.target.among(["A", "B"], "B").select("Target")

    app = AppTest.from_function(page, default_timeout=60).run()
    assert (app.number_input[0].value, app.selectbox[0].value) == (20, "B")
    app.number_input[0].set_value(12)
    app.selectbox[0].set_value("A").run()
    stored = {k: v for k, v in app.session_state["workspace"].settings.items() if "sample." in k}
    assert stored == {"sample.row-count": 12, "sample.target": "A"}


def test_the_experiments_keep_their_released_keys():
    keys = {f.key for f in vars(ExperimentSettings).values() if isinstance(f, Setting)}
    released = ["name", "measure", "models", "algorithms", "sizes"]
    released += [f"{g}-{k}" for g in ("table", "sweep") for k in ("seeds", "graph", "skip")]
    released += [f"figure{n}-seeds" for n in (3, 4, 5)]
    assert keys >= {f"experiments.{key}" for key in released}
