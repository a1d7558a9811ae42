"""The shelf, through the real storage code on both sides."""

import json
import random
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

import mbexplorer
from mbexplorer.api.links import LINK_FRAGMENT, pack, unpack
from mbexplorer.catalog.examples import OPENING_EXAMPLE, load_example
from mbexplorer.graph.mixed import Graph
from mbexplorer.io.models.reading import parse_project
from mbexplorer.io.project import Project, write_project
from mbexplorer.lessons.lesson import bundled
from mbexplorer.model import edits
from mbexplorer.model.model import Model
from mbexplorer_app.boundaries import editors
from mbexplorer_app.experiments import choosing
from mbexplorer_app.lessons import page
from mbexplorer_app.state import browser_storage, editing
from mbexplorer_app.state.workspace import CHOSEN_NODE, OWN_LESSON, ShelfLabel
from mbexplorer_app.tables import uploads
from mbexplorer_app.widgets import canvas
from support.tabs import Profile

STORED = Path(__file__).parents[1] / "stored"
LINK = (STORED / "link-1.txt").read_text().strip().removeprefix(LINK_FRAGMENT)
EDITED = f"{OPENING_EXAMPLE} (edited)"


@pytest.fixture
def profile(monkeypatch):
    made = Profile(monkeypatch)
    yield made
    made.close()


def nodes(tab):
    return set(tab.work.model.graph.nodes)


def open_stored(profile, name):
    stored = json.loads((STORED / name).read_text(encoding="utf-8"))
    profile.call("fill", "local", stored["localStorage"])
    return stored["sessionStorage"]


def test_coming_back_after_a_link_opens_ones_own_model(profile):
    profile.tab().add("Mine")
    assert "Dose (mg)" in nodes(profile.tab(LINK).reload())
    back = profile.tab()
    assert "Mine" in nodes(back)
    assert set(back.shelf()) == {EDITED, "Model from a link"}


def test_a_link_that_is_opened_again_is_shelved_once_and_spares_the_edited_copy(profile):
    profile.tab(LINK)
    assert len(profile.tab(LINK).shelf()) == 1
    profile.tab(LINK).add("Mine")
    shelf = profile.tab(LINK).shelf()
    assert sorted("Mine" in model.graph.nodes for model in shelf.values()) == [False, True]


def test_reloading_an_older_tab_keeps_the_newer_tabs_edit(profile):
    older = profile.tab().add("Old")
    profile.tab().add("New")
    assert "New" not in nodes(older.reload())
    assert "Both versions are on the shelf" in older.notices
    assert set(older.shelf()) == {EDITED, f"{EDITED} (other version)"}
    assert {"Old", "New"} <= nodes(profile.tab())


@pytest.mark.parametrize("name", ["asia", "hailfinder", "ecoli70"])
def test_an_unchanged_example_is_still_one_after_a_reload(profile, name):
    tab = profile.tab()
    tab.work.load_example(name)
    assert tab.run().reload().work.snapshot.name == name
    assert not tab.rows()
    edited = tab.add("Mine").work.model
    assert tab.reload().shelf() == {f"{name} (edited)": edited}


def test_an_edit_that_the_browser_never_saw_is_shelved_too(profile):
    tab = profile.tab()
    tab.work.edit(edits.add_node(tab.work.model, "Quick", (0.0, 0.0)))
    tab.work.load_example("bow")
    assert "Quick" in tab.run().shelf()[EDITED].graph.nodes


def smoking(profile):
    """A tab whose model has tables of its own."""
    model = parse_project("Smoke -> Tar -> Cancer Age -> Cancer").model
    model = replace(model, tables={name: model.table_of(name) for name in model.graph.nodes})
    tab = profile.tab()
    tab.work.load(Project(model), ShelfLabel(name="Study", own=True))
    return tab.run()


@pytest.mark.parametrize(
    "text",
    [
        "P -> Q",
        "Exercise -> Weight -> Cancer Diet -> Cancer",
        "Exercise -> Tar -> Cancer Diet -> Cancer",
    ],
)
def test_another_graph_in_the_text_shelves_the_old_model_and_takes_none_of_its_tables(
    profile, text
):
    tab = smoking(profile)
    old = tab.work.model
    editors.apply_text(text)
    assert "“Study” stays on the shelf" in editing.note()
    assert tab.run().shelf() == {"Study": old, "Pasted model": tab.work.model}
    assert not tab.work.model.tables


@pytest.mark.parametrize(
    ("text", "is_small"),
    [
        ("Exercise -> Tar -> Cancer Age -> Cancer", False),
        ("Smoke -> Tar -> Cancer Age -> Cancer Age -> Smoke Diet -> Cancer", True),
        ("Smoke -> Tar -> Cancer", True),
        ("Tar -> Smoke Tar -> Cancer Age -> Cancer", True),
        ("Tar -> Cancer", False),
        ("Cancer -> Tar -> Smoke Age -> Smoke", False),
        ("Smoke -> Tar -> Cancer Cancer -> Death", False),
    ],
)
def test_only_a_small_edit_of_the_text_takes_the_models_place(profile, text, is_small):
    tab = smoking(profile)
    old = tab.work.model
    tab.work.settings["traces.target"] = "Tar"
    editors.apply_text(text)
    new = tab.run().work.model
    assert tab.shelf() == ({"Study": new} if is_small else {"Study": old, "Study 2": new})
    assert "Cancer" in new.tables
    assert tab.work.settings["traces.target"] == "Tar"


@pytest.mark.filterwarnings("ignore:This is only an illustration")
@pytest.mark.parametrize("kind", ["categorical", "linear"])
@pytest.mark.parametrize(
    ("text", "keeps_fit"), [("dx -> drug z", False), ("drug dx", False), ("drug -> dx z", True)]
)
def test_text_that_would_lose_fitted_numbers_leaves_the_fit_on_the_shelf(
    profile, kind, text, keeps_fit
):
    drawn = Model(Graph.of(["drug", "dx"], [("drug", "dx")])).as_kind(kind)
    fitted = mbexplorer.fit(drawn, mbexplorer.sample(drawn, 200))
    tab = profile.tab()
    tab.work.load(Project(fitted), ShelfLabel(name="Study", own=True))
    old = tab.run().work.model
    editors.apply_text(text)
    shelf = tab.run().shelf()
    assert set(shelf) == ({"Study"} if keeps_fit else {"Study", "Study 2"})
    assert shelf["Study"] == (tab.work.model if keeps_fit else old)


def test_a_half_typed_row_outlasts_tidy_and_a_reload(profile):
    tab = profile.tab()
    tab.work.load_example("m-bias")
    editing.keep_unfinished("M", {(1, 0): "0.3"})
    message = {"session": tab.work.session, "mount": "a", "edits": [{"op": "tidy", "number": 1}]}
    tab.state["editor"] = {"message": message}
    canvas.receive_edits()
    assert tab.work.past[-1].example == "m-bias"
    assert editing.unfinished("M") == ({(1, 0): "0.3"}, 0)
    assert tab.run().reload().work.current.example == "m-bias"
    assert editing.unfinished("M") == ({(1, 0): "0.3"}, 0)
    tab.work.load_example("m-bias")
    assert editing.unfinished("M") == ({}, 0)


def test_the_bar_and_the_shelf_give_a_model_one_name(profile):
    def name_of(tab):
        [name] = [row["name"] for row in tab.run().rows() if row["isOpen"]]
        assert tab.work.snapshot.name == name
        return name

    first = profile.tab().add("One")
    first.work.undo()
    assert name_of(first) == OPENING_EXAMPLE
    first.work.redo()
    assert name_of(first) == EDITED
    second = profile.tab()
    second.work.load_example(OPENING_EXAMPLE)
    assert name_of(second.add("Two")) == f"{EDITED} 2"
    second.act("rename", EDITED, "Study")
    assert name_of(first) == "Study"
    assert name_of(profile.tab(pack(first.work.project))) == "Study"


def test_renaming_duplicating_reopening_and_deleting(profile):
    tab = profile.tab().add("One")
    tab.act("rename", EDITED, "Study")
    tab.act("duplicate", "Study")
    assert tab.add("Two").reload().work.snapshot.name == "Study"
    tab.act("open", "Study (copy)")
    assert "Two" not in nodes(tab.add("Three"))
    assert "Three" not in tab.shelf()["Study"].graph.nodes
    tab.act("rename", "Study (copy)", "Study")
    assert set(tab.shelf()) == {"Study", "Study 2"}
    tab.act("delete", "Study 2")
    assert (list(tab.shelf()), tab.work.is_unedited_example) == (["Study"], True)
    tab.work.undo()
    assert "Three" in tab.run().shelf()["Study 2"].graph.nodes


def test_full_storage_drops_nothing_and_takes_the_model_once_there_is_room(profile):
    tab = profile.tab(LINK).add("First")
    profile.fill_up()
    before = profile.call("dump", "local")
    assert tab.act("duplicate", "Model from a link") is False
    tab.work.load_example("m-bias")
    tab.add("Second").work.load_example("napkin")
    assert tab.run().reload().storage.waiting == 1
    assert profile.call("dump", "local") == before
    tab.act("delete", "Model from a link")
    assert tab.storage.waiting == 0
    assert "Second" in profile.tab().shelf()["m-bias (edited)"].graph.nodes


def test_work_goes_on_with_storage_switched_off(profile):
    profile.call("limit", "local", 0)
    tab = profile.tab()
    profile.call("limit", tab.name, 0)
    tab.add("Mine").work.load_example("bow")
    assert tab.run().storage.waiting == 1
    tab.act("open", EDITED)
    assert "Mine" in nodes(tab.restart_server())


def test_version_1_storage_opens_as_the_first_entry(profile):
    session = open_stored(profile, "storage-1.json")
    released = unpack(session["mbexplorer.project"])
    tab = profile.tab()
    assert tab.work.project == released
    assert tab.shelf() == {"Your model": released.model}
    # A tab that stayed open through the upgrade.
    assert profile.tab(session=session).shelf() == {"Your model": released.model}
    tab.act("delete", "Your model")
    assert not profile.tab().shelf()


def test_version_2_storage_opens_whole(profile):
    tab = profile.tab(session=open_stored(profile, "storage-2.json"))
    shelf = tab.shelf()
    assert set(shelf) == {"Étude", "Model from a link"}
    assert tab.work.model == shelf["Model from a link"] == unpack(LINK).model
    assert browser_storage.kept("large-type") is True
    assert "Mine" in nodes(profile.tab())


def test_what_cannot_be_read_is_left_as_it_is(profile):
    future = {"mbexplorer.shelf.a": '{"version": 3}', "mbexplorer.shelf.b": "{"}
    profile.call("fill", "local", future | {"mbexplorer.project": "H4sIAAAA"})
    tab = profile.tab()
    assert "could not be opened" in tab.notices
    assert "H4sIAAAA" in [row["project"] for row in tab.add("Mine").rows()]
    assert future.items() <= profile.call("dump", "local").items()


def test_a_link_and_undo_do_not_cost_the_users_lesson(profile):
    tab = profile.tab()
    tab.work.settings[OWN_LESSON] = "mine"
    tab.run().run(LINK).work.undo()
    lessons = [unpack(row["project"]).settings.get(OWN_LESSON) for row in tab.run().rows()]
    assert "mine" in lessons


def test_the_selected_node_goes_with_its_model_only(profile):
    tab = profile.tab()
    tab.work.settings[CHOSEN_NODE] = "X"
    other = profile.tab(pack(tab.work.project))
    assert other.work.settings[CHOSEN_NODE] == "X"
    other.work.load_example("bow")
    assert CHOSEN_NODE not in other.work.settings


def test_a_reload_says_once_that_an_upload_must_be_opened_again(profile):
    tab = profile.tab()
    uploads.hold("trial", "trial.csv", b"arm,outcome\nnew,alive\nold,dead\n")
    uploads.table("trial", "Trial")
    assert "Open your table “trial.csv” again" in tab.run().reload().notices
    assert not tab.reload().notices
    browser_storage.note_upload("trial", "your table")
    tab.run()
    browser_storage.note_upload("trial", None)
    assert not tab.run().reload().notices


def test_opening_a_networks_run_leaves_your_model_for_sweeps(profile):
    tab = profile.tab().add("Mine")
    mine = tab.work.model
    choosing.bring_in("asia")
    choosing.bring_in("child")
    assert tab.run().reload().work.model == load_example("child")
    assert choosing.own_model() == (EDITED, mine)
    choosing.bring_in("your model")
    assert tab.run().shelf() == {EDITED: mine}
    assert tab.work.model == mine
    tab.work.load_example("asia")
    assert choosing.own_model()[0] == "asia"


class Walk:
    """`owed` holds each model that the user has had, and has neither edited nor deleted since."""

    def __init__(self, profile, seed):
        self.profile, self.random = profile, random.Random(seed)
        self.tabs, self.owed, self.links, self.made = [profile.tab()], set(), [LINK], 0

    def step(self):
        tab = self.random.choice(self.tabs)
        kind = self.random.choice([self.change] * 4 + [self.browse] * 2 + [self.use_shelf])
        kind(tab)
        # A model for which there is no room is held by its tab.
        found = {stored_key(row["project"]) for tab in self.tabs for row in tab.rows()}
        assert not self.owed - found

    def owe(self, tab):
        if not tab.work.is_unedited_example and tab.work.model.graph.nodes:
            self.owed.add(key(tab.work.model))

    def change(self, tab):
        """Several changes may fall into one script run."""
        for _ in range(self.random.choice([1, 1, 3])):
            work, self.made = tab.work, self.made + 1
            before = work.current
            step = self.random.choice(next(iter(bundled().values())).steps)
            add = edits.add_node(work.model, f"N{self.made}", (0.0, float(self.made)))
            file = Project(Model(Graph.of([f"F{self.made}"])))
            edit, *arguments = self.random.choice(
                [(work.edit, add)] * 5
                + [(work.undo,)] * 2
                + [
                    (work.redo,),
                    (work.load_example, self.random.choice(["bow", "napkin"])),
                    (work.load, file, ShelfLabel(name="File", own=True)),
                    (work.load, Project(Model(Graph.of()))),
                    (page.open_in_full, step),
                    (choosing.bring_in, self.random.choice(["asia", "your model"])),
                    (work.settings.update, {"traces.seed": self.made}),
                ]
            )
            self.owe(tab)
            edit(*arguments)
            if work.current is not before and work.current.label.line == before.label.line:
                self.owed.discard(key(before.model))
            self.owe(tab)
        tab.run()

    def browse(self, tab):
        link, shown = self.random.choice(self.links), tab.work.model
        match self.random.choice(["link", "share", "new", "close", "reload", "restart", "quota"]):
            case "link":
                self.owe(tab.run(link))
            case "share":
                self.links.append(pack(tab.work.project))
            case "new" if len(self.tabs) < 3:
                self.tabs.append(self.profile.tab(self.random.choice([None, link])))
                self.owe(self.tabs[-1])
            case "close" if not tab.storage.waiting:
                self.tabs[self.tabs.index(tab)] = self.profile.tab()
            case "reload":
                assert tab.reload().work.model == shown
            case "restart":
                assert tab.restart_server().work.model == shown
            case "quota" if self.random.random() < 0.5:
                self.profile.fill_up(room=self.random.randrange(600))
            case "quota":
                self.profile.call("limit", "local", None)

    def use_shelf(self, tab):
        if not (rows := tab.rows()):
            return
        row = self.random.choice(rows)
        actions = ["open", "open", "delete", *["rename", "duplicate"] * ("id" in row)]
        action, model = self.random.choice(actions), unpack(row["project"]).model
        if action == "delete":
            self.owed -= {key(model), *[key(tab.work.model)] * row["isOpen"]}
        tab.act(action, row, "Renamed")
        assert action != "open" or tab.work.model == model


@cache
def stored_key(packed):
    return key(unpack(packed).model)


def key(model):
    return write_project(Project(model))


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2, 3))])
def test_a_random_walk_never_loses_a_model(profile, monkeypatch, seed):
    monkeypatch.setattr(page, "switch_to", lambda page: None)
    walk = Walk(profile, seed)
    for _ in range(100):
        walk.step()
    assert len(walk.owed) > 5


def test_a_tab_that_missed_anothers_first_answer_takes_it_and_does_not_overwrite_it(profile):
    tabs = profile.tab(), profile.tab()
    for tab, answer in zip(tabs, ("Yes", "No"), strict=True):
        tab.storage.memory.keep("answer/own//1/0", {"first": answer}, lasting=True)
        tab.run()
    held = [tab.storage.memory.values["answer/own//1/0"] for tab in (*tabs, profile.tab())]
    assert held == [{"first": "Yes"}] * 3


def test_an_older_copy_of_the_work_that_arrives_late_is_passed_over(profile):
    tab = profile.tab().add("First")
    ahead = tab.storage.data()
    profile.exchange("update", tab.add("Second").name, ahead, None)
    assert "Second" in tab.reload().work.model.graph.nodes
