import pytest

from mbexplorer.lessons.practice import TOPICS, practice_step
from support.adjusting import Definitions
from support.direct import DirectDefinitions
from support.graphs import subsets
from support.reference import Definition, boundary, explicit_dag, independent

NUMBERS = range(1, 21)


def questions(topic):
    return [practice_step(topic, number).question for number in NUMBERS]


def accepted(question):
    return [picked for picked in subsets(question.clickable) if question.judge(picked).is_right]


@pytest.mark.parametrize("topic", ["separated", "backdoor"])
def test_yes_and_no_follow_networkx_and_both_occur(topic):
    seen = []
    for question in questions(topic):
        dag = explicit_dag(question.model.graph, cut_from=["X"] * (topic == "backdoor"))
        a, b = question.ends
        seen.append(independent(dag, a, [b], question.given))
        assert question.judge("Yes").is_right == seen[-1] != question.judge("No").is_right
    assert 4 <= sum(seen) <= 16


@pytest.mark.parametrize("topic", ["markov-boundary", "omb", "imb"])
@pytest.mark.slow
def test_only_the_boundary_by_definition_is_accepted(topic):
    for question in questions(topic):
        graph = question.model.graph
        dag = explicit_dag(graph, cut_into=["X"] * (topic == "imb"))
        truth = boundary(dag, question.model.outcome, graph.measured)
        assert accepted(question) == [tuple(n for n in truth if n in question.clickable)]


@pytest.mark.slow
def test_every_cmb_by_definition_is_accepted_and_nothing_else():
    counts = set()
    for question in questions("cmb"):
        cmbs = Definition(question.model.graph).cmbs()
        assert sorted(tuple(sorted({"X", *picked})) for picked in accepted(question)) == cmbs
        assert question.judge("None exists").is_right == (not cmbs)
        counts.add(len(cmbs))
    assert counts >= {0, 1}


def test_the_kind_of_control_follows_the_definition_and_every_kind_occurs():
    seen = set()
    for question in questions("control"):
        kind = Definitions(question.model.graph).controls(())[question.variable].capitalize()
        assert [choice for choice in question.choices if question.judge(choice).is_right] == [kind]
        seen.add(kind)
    assert seen == set(question.choices)


def test_validity_follows_the_definition_and_both_answers_occur():
    seen = []
    for question in questions("valid"):
        seen.append(Definitions(question.model.graph).valid(frozenset(question.given)))
        assert question.judge("Yes").is_right == seen[-1] != question.judge("No").is_right
    assert 4 <= sum(seen) <= 16


@pytest.mark.slow
@pytest.mark.parametrize("topic", ["adjustment-set", "selection"])
def test_every_valid_set_is_accepted_and_nothing_else(topic):
    exists = set()
    for question in questions(topic):
        rules = Definitions(question.model.graph)
        valid = [each for each in subsets(rules.candidates) if rules.valid(frozenset(each))]
        assert sorted(accepted(question)) == sorted(valid)
        assert question.judge("None exists").is_right == (not valid)
        assert bool(rules.selected) == (topic == "selection")
        exists.add(bool(valid))
    assert exists == {True, False}


@pytest.mark.slow
def test_direct_sets_follow_the_definition():
    for question in questions("direct-valid")[:10]:
        valid = DirectDefinitions(question.model.graph).valid(frozenset(question.given))
        assert question.judge("Yes").is_right == valid
    for question in questions("direct-set")[:6]:
        rules = DirectDefinitions(question.model.graph)
        valid = [each for each in subsets(rules.candidates) if rules.valid(frozenset(each))]
        assert sorted(accepted(question)) == sorted(valid)


@pytest.mark.parametrize(("topic", "kinds"), [("coefficient", 5), ("joint-formula", 2)])
def test_every_answer_occurs(topic, kinds):
    assert len({question.judge(()).truth for question in questions(topic)}) == kinds


@pytest.mark.parametrize("topic", TOPICS)
@pytest.mark.slow
def test_a_number_always_gives_the_same_question_and_numbers_differ(topic):
    first = questions(topic)
    practice_step.cache_clear()
    assert [practice_step(topic, number).question for number in NUMBERS[:5]] == first[:5]
    assert len({question.model.graph for question in first}) == len(NUMBERS)
