"""The definitions, written plainly on networkx and sets. They share no code with core/."""

from functools import lru_cache
from itertools import combinations

import networkx as nx

from support.graphs import subsets


def as_set(names):
    return {names} if isinstance(names, str) else set(names)


def explicit_dag(graph, cut_into=(), cut_from=()):
    """Each ↔ becomes a node of its own, named by its pair."""
    dag = nx.DiGraph(graph.directed)
    dag.add_nodes_from(graph.nodes)
    dag.add_edges_from((pair, end) for pair in graph.bidirected for end in pair)
    dag.remove_edges_from([*dag.in_edges(list(cut_into)), *dag.out_edges(list(cut_from))])
    return dag


def independent(dag, a, others, given):
    return not others or nx.is_d_separator(dag, as_set(a), set(others), set(given))


def boundary(dag, target, among):
    """The smallest set that separates the target from the rest."""
    among = set(among) - {target}
    return next(s for s in subsets(among) if independent(dag, target, among - set(s), s))


def projection(graph):
    """The directed and the bidirected part over the measured nodes."""
    dag = explicit_dag(graph)
    hidden = set(dag) - set(graph.measured)
    sources = {v: nx.ancestors(dag.subgraph(hidden | {v}), v) for v in graph.measured}
    arrows, arcs = nx.DiGraph(), nx.Graph()
    for part in (arrows, arcs):
        part.add_nodes_from(graph.measured)
    for v in graph.measured:
        causes = {p for node in sources[v] | {v} for p in dag.predecessors(node)} - hidden
        arrows.add_edges_from((cause, v) for cause in causes)
    arcs.add_edges_from((a, b) for a, b in combinations(sources, 2) if sources[a] & sources[b])
    return arrows, arcs


def _ancestors(arrows, nodes):
    return set(nodes).union(*(nx.ancestors(arrows, node) for node in nodes))


def _id(y, x, arrows, arcs):
    """Whether ID (Shpitser and Pearl 2006) succeeds, line by line."""
    v = set(arrows)
    if not x:
        return True
    if (ancestors := _ancestors(arrows, y)) != v:
        return _id(y, x & ancestors, arrows.subgraph(ancestors), arcs.subgraph(ancestors))
    if idle := v - x - _ancestors(arrows.subgraph(v - x), y):
        return _id(y, x | idle, arrows, arcs)
    parts = list(nx.connected_components(arcs.subgraph(v - x)))
    if len(parts) > 1:
        return all(_id(part, v - part, arrows, arcs) for part in parts)
    districts = list(nx.connected_components(arcs))
    if len(districts) == 1:
        return False
    if parts[0] in districts:
        return True
    around = next(district for district in districts if parts[0] < district)
    return _id(y, x & around, arrows.subgraph(around), arcs.subgraph(around))


@lru_cache
def _rule_2_dag(graph, done, z):
    return explicit_dag(graph, done, [z])


def after_rule_2(graph, x, y, given):
    """IDC's first step: the interventions, and the conditions that are left."""
    done, given = as_set(x), set(given)
    for _ in range(len(given)):
        for z in sorted(given):
            if independent(_rule_2_dag(graph, frozenset(done), z), y, [z], done | given - {z}):
                done, given = done | {z}, given - {z}
                break
    return done, given


class Definition:
    """Definition 3.2, over every subset of all the covariates."""

    def __init__(self, graph, x="X", y="Y"):
        self.graph, self.x, self.y = graph, as_set(x), y
        self.dag, self.cut = explicit_dag(graph), explicit_dag(graph, self.x)
        later = {*self.x, y}.union(*(nx.descendants(self.dag, name) for name in (*self.x, y)))
        self.covariates = set(graph.measured) - later
        self.projected = projection(graph)
        self._known = {}

    def identifiable(self, given):
        if (key := frozenset(given)) not in self._known:
            done, left = after_rule_2(self.graph, self.x, self.y, given)
            self._known[key] = _id({self.y} | left, done, *self.projected)
        return self._known[key]

    def same(self, smaller, larger):
        return independent(self.cut, self.y, set(larger) - set(smaller), {*self.x, *smaller})

    def conditions(self, given):
        larger = [(*given, *added) for added in subsets(self.covariates - set(given))]
        return (
            self.identifiable(given),
            all(self.same(given, s) or not self.identifiable(s) for s in larger),
            not any(self.same(s, given) for s in subsets(given)[:-1]),
        )

    def cmbs(self):
        candidates = filter(self.identifiable, subsets(self.covariates))
        return sorted(tuple(sorted({*self.x, *s})) for s in candidates if all(self.conditions(s)))
