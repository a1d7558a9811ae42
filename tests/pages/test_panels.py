"""The panels of the Boundaries page, used as a lecturer would use them."""

import pytest

import mbexplorer

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def home(visit):
    return visit.go("boundaries")


def test_several_cmbs_can_be_picked_and_none_is_an_answer(home):
    assert home.choose("example", "two-cmbs").marked("CMB") == list("ADX")
    assert home.choose("boundaries.cmb", "CMB 2: {B, C, X}").marked("CMB") == list("BCX")
    assert "None exists" in home.choose("example", "butterfly").text
    assert home.marked("CMB") == []


def test_a_click_on_m_opens_the_path_and_the_estimate_goes_wrong(home):
    path = ["A→M", "A→X", "B→M", "B→Y"]
    assert home.choose("example", "m-bias").press("Predict").marked("blocked path") == path
    for words in ("blocked by the collider M", "A backdoor set", "Seeing is doing", "{X} is a CMB"):
        assert words in home.text
    assert home.click("M").marked("open path") == path
    assert home.marked("conditioned on") == ["M"]
    for words in ("Not a backdoor set", "Not identifiable", "as 0.356; under do(X) it is 0.472"):
        assert words in home.text
    home.choose("boundaries.focus", "The hedge")
    assert home.marked("hedge edge") == ["M↔X", "M↔Y", "X→Y"]


def test_choosing_a_node_says_why_and_draws_the_evidence(home):
    assert "In. W is a parent of a member of the district" in home.click("W").text
    assert "Out. do(X) cuts W → X" in home.text
    assert home.marked("cut by the intervention") == ["M↔X", "W→X"]
    home.press("Why").click("M").click("B").click("M")
    assert "opens the backdoor path X ↔ M ↔ Y" in home.text
    assert home.marked("open path") == ["M↔X", "M↔Y"]
    assert "W covariate ✓ · ·" in home.text


def test_the_graph_after_the_intervention_and_with_latents_projected(home):
    home.choose("example", "m-bias").switch("Latents as ↔")
    assert set(home.edges()) == {"M↔X", "M↔Y", "X→Y"}
    assert home.switch("After do(X)").marked("cut by the intervention") == ["M↔X"]


def test_asking_any_independence(home):
    home.press("Check").choose("boundaries.a", "W").choose("boundaries.b", "B")
    assert "Yes. W and B are separated" in home.text
    assert "No. W and B are connected given {Y}" in home.click("Y").text
    assert "W → X → Y ← B" in home.text


def test_a_lecturer_tries_sets_and_is_never_told_that_a_mediator_is_safe(home):
    home.paste("dag { X [exposure] Y [outcome] I -> X -> M -> Y; X <- Z -> Y; P -> Y }")
    assert "X ← Z → Y confounds the effect" in home.press("Effect").text
    assert "an illustration" in home.press("Illustrate with random numbers").text
    assert "Confounding removed" in home.click("Z").text
    assert "The effect blocked" in home.click("M").text
    [strata] = home.press("Predict").press("Is seeing doing?").mounted["bias"]["frames"]
    doing, seeing = zip(*strata, strict=True)
    assert seeing == pytest.approx(doing, abs=1e-9)
    assert "Not valid for the average effect" in home.text

    assert (
        "This set is valid" in home.press("Adjust").press("Which sets work?").press("{P, Z}").text
    )
    assert home.marked("conditioned on") == ["P", "Z"]
    home.press("Good or bad control?")
    marked = [home.marked(f"{kind} control") for kind in ("good", "bad", "neutral")]
    assert marked == [["Z"], ["M"], ["I", "P"]]
    assert "It harms precision" in home.press("I").text

    home.choose("example", "front-door").press("Which sets work?")
    true = mbexplorer.adjust("front-door").effect["true"]
    assert f"the effect is {true:.3f}".replace("-", "−") in home.text


def test_a_table_refutes_a_graph_until_the_missing_edge_is_added(home):
    rows = mbexplorer.sample(mbexplorer.parse_model("A -> B -> C -> D -> E; A -> D"), 5000)
    home.paste("dag { A -> B -> C -> D -> E }").press("Check").press("What does the graph imply?")
    assert "these 10 independencies" in home.text
    home.press("Test them on a table").press("Your table")
    home.upload("shared-table", "a.csv", rows.to_csv(index=False).encode())
    assert "The data contradict the graph" in home.text
    assert home.marked("dependent in the data") == ["A", "D"]
    assert home.press("C ⊥ E | D").marked("asked about") == ["C", "E"]
    assert home.marked("conditioned on") == ["D"]

    assert "Passing does not prove the graph" in home.paste("A -> B -> C -> D -> E; A -> D").text
    assert "no column for F" in home.paste("A -> B -> F").text


def test_a_lecturer_goes_from_the_total_effect_to_the_direct_one_and_to_table_2(visit):
    visit.work.load_example("mediation")
    settings = {"boundaries.effect": "total", "boundaries.tried": ["Age"]}
    assert "Confounding removed" in visit.show("boundaries", settings)
    assert "The indirect path Exercise → Weight" in visit.press("Direct effect").text
    assert visit.click("Weight").marked("opens") == ["Weight"]
    assert "A valid set for the direct effect" in visit.click("Diet").text
    assert "the indirect part −0.150" in visit.press("Paths").text
    visit.press("Adjust").press("Table 2").press("Age: direct effect")
    assert "Holding Exercise blocks Age → Exercise → Pressure" in visit.text

    visit.work.load_example("overadjustment")
    visit.show("boundaries", {"boundaries.effect": "direct"})
    assert "holding Pressure = high fixed" in str(visit.press("Pressure = high").mounted["effects"])
