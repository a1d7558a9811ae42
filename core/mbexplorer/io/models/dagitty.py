"""The text of DAGitty and its R package: `dag { X [exposure] X -> Y }`, and the older lists."""

import re
from collections import defaultdict
from itertools import pairwise, product
from urllib.parse import quote as percent_encode
from urllib.parse import unquote as percent_decode

from lark import Token

from mbexplorer import limits
from mbexplorer.errors import InputError
from mbexplorer.graph.mixed import edge_keys
from mbexplorer.io.models.classes import ClassFile
from mbexplorer.io.models.draft import (
    SHORT_ROLE_WORDS,
    ModelDraft,
    flags_of,
    quoted,
)
from mbexplorer.io.models.exporting import fit_attributes
from mbexplorer.io.models.format import ANNOTATIONS, ModelFormat
from mbexplorer.io.models.statements import Attributes, Chain, Group, parse, run_on_notes
from mbexplorer.io.models.text import at_line, numbered_lines, read_point, write_point
from mbexplorer.model.model import Model
from mbexplorer.wording import shown, unix_lines

# A backslash is itself, except before a quote or a line break.
_STRING = r'"(?:[^"\\\n]++|\\["\n]?+)*+"'
_HEADERS = {"dag", "digraph", "graph", "mag", "pag", "pdag"}
_KEYWORDS = {*_HEADERS, "edge", "node", "strict", "subgraph"}
_CLASS_ARROWS = {"-->": "->", "---": "--", "<->": "<->", "o->": "@->", "o-o": "@-@"}
_BENDS_NOTE = "The bends of edges are not kept."

_TITLE = re.compile(r'\s*+([^\n:;{}\[\]<>→←↔#/"]++):[ \t]*+(?=\n)')
_WORDS = re.compile(r"\s*+(\w++(?:[ \t]++\w++)++)[ \t]*+\n")
_OLD_NODE = re.compile(r"(\S++)[ \t]++(\d|[AEOU]{1,4})(?:[ \t]++@(\S++))?[ \t]*+$", re.MULTILINE)


def read_dagitty(text: str) -> Model:
    return FORMAT.read(text).model()


def _recognizes(start: str) -> bool:
    # Without this test any words, a table's included, would pass for a list of nodes.
    return bool(re.search(r"[{\[]|->|<-|--|@-|[→←↔]", start)) or is_old_dagitty(start)


def _read(text: str) -> ModelDraft:
    text = unix_lines(text)
    draft = ModelDraft()
    if is_old_dagitty(text):
        _read_lists(text, draft)
        return draft
    if title := _TITLE.match(text):
        draft.notes.append(f"The title {shown(title[1])} is passed over.")
        text = text[: title.start(1)] + text[title.end() :]
    header, chains = parse(text, _STRING)
    if not header:
        _refuse_false_header(chains)
    elif kind := re.match(r"(?i)(?:strict\s+)?([mp]ag)", header):
        draft.open_edges.kind, draft.open_edges.kind_line = kind[1].lower(), header.line or 0
    _read_chains(chains, draft)
    draft.notes += run_on_notes(chains, text) + _variance_notes(draft)
    draft.notes += [] if header or draft.notes else _title_notes(text, draft)
    return draft


def _title_notes(text: str, draft: ModelDraft) -> list[str]:
    """A first line of bare words is a list of nodes, and may have been meant as a title."""
    if not (line := _WORDS.match(text)):
        return []
    joined = {name for edge in (*draft.directed, *draft.bidirected) for name in edge}
    alone = [word for word in line[1].split() if word not in joined]
    if not joined or all(len(word) < 3 for word in alone):
        return []
    return [
        f"The first line is read as nodes, which gives {quoted(alone)} without an edge. If it is a"
        " title, put # before it."
    ]


def _variance_notes(draft: ModelDraft) -> list[str]:
    """Where a text gives all of its coefficients, and R would still simulate other variances."""
    given = draft.noises["eps"].keys()
    if not given or len(draft.coefficients) < len(draft.directed) + len(draft.bidirected):
        return []
    confounded = {name for edge in draft.bidirected for name in edge}
    if not (names := confounded | ({effect for _, effect in draft.directed} - given)):
        return []
    return [
        f"R's simulateSEM gives {quoted(sorted(names))} other variances. Here 'eps' is the whole"
        " variance of the noise, and a variable without it has variance 1. R ignores 'eps' unless"
        " standardized = FALSE, and then takes 1 where it is missing and adds the size of each ↔."
    ]


def _refuse_false_header(chains: list[Chain]) -> None:
    """dagitty's grammar would take a misspelled header, or one without braces, for nodes."""
    words: list[Token] = []
    for parts, attributes in chains:
        if attributes is not None:
            break
        if len(parts) == 1 and isinstance(parts[0], Group) and words:
            raise InputError(
                f"Line {words[0].line}: {shown(' '.join(words))} is not a header. A graph starts"
                " with 'dag {' in dagitty, and with 'digraph {' in DOT."
            )
        if not all(isinstance(part, Token) for part in parts) or (len(parts) > 1 and words):
            break
        words += (part for part in parts if isinstance(part, Token))
    if words and words[0].lower() in _HEADERS and len(chains[0].parts) == 1:
        raise InputError(
            f"Line {words[0].line}: The header {shown(words[0].value)} must be followed by the"
            " graph in braces."
        )


def _read_chains(chains: list[Chain], draft: ModelDraft) -> list[str]:
    """Add these statements to the draft, and return the nodes that they mention."""
    mentioned: dict[str, None] = {}
    for parts, attributes in chains:
        if parts in ([], ["graph"]) and attributes is not None:
            draft.pass_over("settings", (key for key in attributes if key != "bb"))
            continue
        ends = [_read_end(part, draft) for part in parts[::2]]
        names = dict.fromkeys(name for end in ends for name in end)
        mentioned |= names
        arrows = [part for part in parts[1::2] if isinstance(part, Token)]
        if all(arrow == "," for arrow in arrows):
            for name in names if attributes else ():
                with at_line(draft.line):
                    _describe(name, _spelled_out(attributes or {}), draft)
            continue
        _pass_over_edge(attributes or {}, draft)
        for arrow, (left, right) in zip(arrows, pairwise(ends), strict=True):
            draft.line = arrow.line or 0
            with at_line(draft.line):
                for a, b in product(left, right):
                    _join(a, arrow, b, attributes or {}, draft)
    return list(mentioned)


def _describe(name: str, attributes: Attributes, draft: ModelDraft) -> None:
    """`ambiguous="A,C;D,E"` is ours: the tests disagreed on whether the node is their collider."""
    for ends in re.findall(r"([^,;]++),([^,;]++)", attributes.pop("ambiguous", "")):
        draft.open_edges.ambiguous.add((percent_decode(ends[0]), name, percent_decode(ends[1])))
    draft.describe(name, attributes)


def _spelled_out(attributes: Attributes) -> Attributes:
    return {SHORT_ROLE_WORDS.get(key, key): value for key, value in attributes.items()}


def _pass_over_edge(attributes: Attributes, draft: ModelDraft) -> None:
    if "pos" in attributes:
        draft.notes.append(_BENDS_NOTE)
    draft.pass_over(
        "edge attributes", (key for key in attributes if key not in ("pos", "beta", "made_up"))
    )


def _read_end(end: Token | Group, draft: ModelDraft) -> list[str]:
    if isinstance(end, Group):
        return _read_chains(end.chains, draft)
    draft.line = end.line or 0
    with at_line(draft.line):
        if end.type == "PORTED":
            raise InputError(f"The name {shown(end.value)} needs double quotes around it.")
        name = end.value
        if name.startswith('"'):
            name = "".join(piece[1:-1] for piece in re.findall(_STRING, name))
            name = re.sub(r'\\(")|\\\n', r"\1", name)
        draft.node(name)
    return [name]


def _join(a: str, arrow: str, b: str, attributes: Attributes, draft: ModelDraft) -> None:
    if arrow == ",":
        raise InputError("A comma beside an edge is ambiguous. Write a -> {b c}, or use ';'.")
    if arrow not in ("->", "<-", "<->"):
        draft.marked_edge(a, arrow, b)
        return
    if arrow == "<-":
        a, b = b, a
    draft.edge(a, b, bidirected=arrow == "<->")
    if (beta := attributes.get("beta")) is not None:
        draft.weigh(a, b, arrow == "<->", beta, made_up="made_up" in attributes)


def is_old_dagitty(text: str) -> bool:
    """Whether this is the form before version 2: nodes with a status, then their children."""
    signs = ("{", "->", "<-", "--")
    if re.search(r"(?m)^[^\s@,;]*+[,;][^\s,;]*+[,;]", text[:1000]):  # CSV, below "Table 1"
        return False
    return bool(_OLD_NODE.match(text.lstrip())) and not any(sign in text for sign in signs)


def _read_lists(text: str, draft: ModelDraft) -> None:
    listing_nodes = True
    for draft.line, line in numbered_lines(text):
        with at_line(draft.line):
            limits.check_limit(draft.line, 5 * limits.EDGES, "lines in a graph's text")
            words = line.split(maxsplit=2 * limits.NODES)
            first, *children = [percent_decode(w) for w in words if w[0] != "@"] or [line]
            listing_nodes = listing_nodes and first not in draft.nodes
            if listing_nodes:
                if not (node := _OLD_NODE.fullmatch(line)):
                    raise InputError(f"{shown(line)} is not a name and a status: 1, E, O, A or U.")
                draft.node(first)
                draft.annotate(
                    first, {SHORT_ROLE_WORDS[s]: True for s in node[2].lower() if s in "aeou"}
                )
                draft.place(first, read_point(node[3] or ""))
                continue
            if len(words) > 1 + len(children):
                draft.notes.append(_BENDS_NOTE)
            for name in (first, *children):
                if name not in draft.nodes:
                    raise InputError(f"{shown(name)} is not in the list of variables above.")
            for child in children:
                # Two nodes that list each other are joined by ↔.
                mutual = draft.directed.pop((child, first), None) is not None
                draft.edge(first, child, bidirected=mutual)


def write_dagitty(model: Model, *, with_fit: bool = True) -> str:
    graph = model.graph
    equations = model.numbers.equations
    noises = {"eps": equations.variances, "intercept": equations.intercepts}
    lines = ["dag {"]
    for name in graph.nodes:
        attributes = _role_and_position(model, name)
        attributes += (_number(key, held[name]) for key, held in noises.items() if name in held)
        if equations and with_fit:
            attributes += (f"{key}={text}" for key, text in fit_attributes(model, name).items())
        lines.append(_spell(name) + (f" [{','.join(attributes)}]" if attributes else ""))
    for a, b, arc in edge_keys(graph):
        value = equations.coefficients.get((a, b, arc))
        flag = ",made_up=true" * ((a, b, arc) in equations.made_up)
        beta = "" if value is None else f" [{_number('beta', value)}{flag}]"
        lines.append(f"{_spell(a)} {'<->' if arc else '->'} {_spell(b)}{beta}")
    return "\n".join([*lines, "}\n"])


def write_dagitty_class(found: ClassFile) -> str:
    graph_class = found.graph_class
    ambiguous = defaultdict(list)
    for a, b, c in sorted(graph_class.ambiguous):
        ambiguous[b].append(f"{percent_encode(a)},{percent_encode(c)}")
    lines = ["pag {" if graph_class.kind == "pag" else "pdag {"]
    for name in graph_class.nodes:
        attributes = _role_and_position(found.like, name)
        if name in ambiguous:
            attributes.append(f'ambiguous="{";".join(ambiguous[name])}"')
        lines.append(_spell(name) + (f" [{','.join(attributes)}]" if attributes else ""))
    lines += (f"{_spell(e.a)} {_CLASS_ARROWS[e.ends]} {_spell(e.b)}" for e in graph_class.edges)
    return "\n".join([*lines, "}\n"])


def _role_and_position(model: Model, name: str) -> list[str]:
    attributes = flags_of(model, name)
    if name in model.positions:
        attributes.append(f'pos="{",".join(write_point(model.positions[name]))}"')
    return attributes


def _number(key: str, value: float) -> str:
    # dagitty reads no exponent, unless it is in quotes.
    return f'{key}="{value}"' if "e" in str(value) else f"{key}={value}"


def _spell(name: str) -> str:
    if re.fullmatch(r"[A-Za-z0-9_.]+", name) and name.lower() not in _KEYWORDS:
        return name
    # A last backslash would escape the closing quote, so a line continuation parts them.
    return '"' + name.replace('"', '\\"') + ("\\\n" if name.endswith("\\") else "") + '"'


def _name_losses(model: Model) -> list[str]:
    refused = [n for n in model.graph.nodes if n in ("graph", "node") or n.endswith("\\")]
    return [
        f"DAGitty cannot hold the name '{name}', so only Markov Boundary Explorer reads this file."
        for name in refused[:1]
    ]


FORMAT = ModelFormat(
    "dagitty",
    "dagitty",
    ("dagitty", "txt"),
    _recognizes,
    _read,
    write_dagitty,
    (*ANNOTATIONS, "coefficients"),
    _name_losses,
    write_dagitty_class,
)
