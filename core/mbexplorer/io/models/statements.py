"""The syntax that dagitty took from DOT: chains of nodes and groups, with attributes.

One grammar serves both. What the words mean is left to `dagitty.py` and `dot.py`.
"""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput

from mbexplorer import limits
from mbexplorer.errors import InputError, LimitError
from mbexplorer.io.models.text import at_line
from mbexplorer.wording import shown, unix_lines

# Room for the largest graph with a few attributes on every edge.
TOKENS = 500_000
_FIRST_TOKENS = 70_000
# A rough count, far quicker than the parser. An open quote or comment runs to the end.
_ROUGH_GAP = r"(?:\s++|(?://|#)[^\n]*+|/\*.*?(?:\*/|\Z))*+"
_ROUGH_TOKEN = r'"(?:[^"\\]++|\\.)*+"?|[\w.\x80-\U0010ffff]++|<?-[->]?|\S'
_TOO_MANY_TOKENS = rf"(?s)(?>{_ROUGH_GAP}(?:{_ROUGH_TOKEN})){{{TOKENS + 1}}}+"

_GRAMMAR = r"""
start: HEADER group | body
group: OPEN body "}"
body: (chain | setting | ";")*
setting: NAME "=" VALUE
chain: _end ((ARROW | COMMA) _end)* [attributes]
_end: NAME | PORTED | group
attributes: ("[" (attribute | "," | ";")* "]")+
attribute: KEY ["=" VALUE]

HEADER.3: /(strict\s++)?(digraph|graph|dag|pdag|mag|pag)\b/i _GAP? (_ID _GAP?)? /(?=\{)/
OPEN.2: (/subgraph\b/i _GAP? (_ID _GAP?)?)? "{"
ARROW.2: /<->|<-@|@->|@-@|@--|--@|->|<-|--|[→←↔]/
COMMA: ","
NAME: _ID
KEY: _ID
VALUE: /[-+]?[\w.]++(?:(?<=\d[eE])[-+]\d++)?/ | _STRINGS | _HTML
PORTED.1: _ID /(?::(?:\w++|"[^"]*+")){1,2}/

_ID: /(?:[\w.]|[^\s\x00-\x7f\u2010-\u2027\u2190-\u21ff\u27f0-\u27ff])++/
    | /(?<![\w.])-[\d.]++/ | _STRINGS
_STRINGS: _STRING (/\s*+\+\s*+/ _STRING)*
_HTML: /<(?:[^<>]++|<[^<>]*+>)*+>/
_GAP: /(?:\s++|(?:\/\/|#)[^\n]*+|\/\*(?:[^*]++|\*(?!\/))*+\*\/)++/
%ignore _GAP
"""

_ARROWS = {"→": "->", "←": "<-", "↔": "<->"}

Attributes = dict[str, str]


class Chain(NamedTuple):
    """`a -> {b c} [key=value]`, or a lone node. With no parts it is a setting, `key=value`."""

    parts: "list[Token | Group]"
    attributes: Attributes | None  # None without brackets


class Group(NamedTuple):
    """`opening` is the brace, with any `subgraph NAME` before it."""

    opening: Token
    chains: list[Chain]


class _Builder(Transformer[Token, Any]):
    def start(self, items: list[Any]) -> tuple[Token | None, list[Chain]]:
        return (items[0], items[1].chains) if len(items) > 1 else (None, items[0])

    def group(self, items: list[Any]) -> Group:
        return Group(*items)

    def body(self, items: list[Chain]) -> list[Chain]:
        return items

    def setting(self, items: list[Token]) -> Chain:
        return Chain([], dict([self.attribute(items)]))

    def chain(self, items: list[Any]) -> Chain:
        return Chain(items[:-1], items[-1])

    def attributes(self, items: list[tuple[str, str]]) -> Attributes:
        return dict(items)

    def attribute(self, items: list[Any]) -> tuple[str, str]:
        key, value = items
        return _bare(key).lower(), "true" if value is None else _bare(value)


def _bare(word: Token) -> str:
    return word[1:-1] if word[0] in "\"'" else str(word)


def _typed_arrow(arrow: Token) -> Token:
    return arrow.update(value=_ARROWS.get(arrow, arrow.value))


@cache
def _parser(string: str) -> Lark:
    return Lark(
        f"{_GRAMMAR}_STRING: /{string}/\n",
        parser="lalr",
        transformer=_Builder(),
        lexer_callbacks={"ARROW": _typed_arrow},
    )


def parse(text: str, string: str) -> tuple[Token | None, list[Chain]]:
    """The header and the statements. `string` is the format's pattern for quoted text."""
    text = unix_lines(text)
    if not text or text.isspace():
        raise InputError("There is no model here: the text is blank.")
    parser = _parser(string).parse_interactive(text)
    try:
        last = _read_within_limits(parser.iter_parse(), bool(re.match(_TOO_MANY_TOKENS, text)))
        end = Token.new_borrow_pos("$END", "", last) if last else Token("$END", "")
        result: tuple[Token | None, list[Chain]] = parser.feed_token(end)
    except UnexpectedInput as error:
        raise _syntax_error(error, text) from None
    return result


def _read_within_limits(tokens: Iterator[Token], too_long: bool) -> Token | None:
    """Stop early on what is sure to be too large. A `ModelDraft` makes the exact counts.

    A text that is `too_long` is read far enough to name a plainer fault, such as too many nodes.
    """
    depth = arrows = 0
    names: set[str] = set()
    token = None
    for count, token in enumerate(tokens, 1):
        depth += (token.type == "OPEN") - (token.type == "RBRACE")
        arrows += token.type == "ARROW"
        if token.type in ("NAME", "PORTED"):
            names.add(token.value)
        if depth > limits.BRACE_DEPTH or count % 1000 == 0:
            with at_line(token.line or 0):
                limits.check_limit(depth, limits.BRACE_DEPTH, "braces inside one another")
                limits.check_limit(arrows, limits.EDGES, "edges in a graph")
                # A name may come both bare and quoted, and settings have names too.
                limits.check_limit(len(names) // 3, limits.NODES, "nodes in a graph")
        if count > (_FIRST_TOKENS if too_long else TOKENS):
            raise LimitError(
                f"This is past the limit of {TOKENS:,} tokens in a graph's text, which is"
                f" room for the most that a graph may have: {limits.NODES:,} nodes and"
                f" {limits.EDGES:,} edges."
            )
    return token


def _syntax_error(error: UnexpectedInput, text: str) -> InputError:
    token = getattr(error, "token", None)
    if token is not None and token.type == "$END":
        return InputError(
            f"Line {error.line}: The text ends too soon. Is a name, a ']' or a '}}' missing?"
        )
    found = text[error.pos_in_stream :][:20].partition("\n")[0]
    hint = (
        "Is a closing quote missing?"
        if found.startswith('"')
        else "Edges are -> and <->, and a name with signs in it needs double quotes."
    )
    where = f"Line {error.line}, column {error.column}"
    return InputError(f"{where}: {shown(found)} is not expected here. {hint}")


def run_on_notes(chains: list[Chain], text: str) -> list[str]:
    """A sentence on words that stand side by side, and look like one name without its quotes."""
    uses, adjacent = Counter(_tokens(chains)), list(_side_by_side(chains, text))
    together = Counter((a, b) for a, b, _ in adjacent)
    for a, b, alone in adjacent:
        # Edges on one line meet by chance too, but then each of the words also stands elsewhere.
        is_usual = 1 < together[a, b] == min(uses[a], uses[b])
        strangers = uses[a] == uses[b] == 1 and not all(alone)
        if max(len(a), len(b)) > 2 and (is_usual or alone[0] != alone[1] or strangers):
            return [
                f"Line {a.line}: {shown(a.value)} and {shown(b.value)} are read as two nodes."
                f' A name with a space needs double quotes, as in "{a[:60]} {b[:60]}".'
            ]
    return []


def _side_by_side(chains: list[Chain], text: str) -> Iterator[tuple[Token, Token, list[bool]]]:
    """Two words with only spaces between them, and whether each is a whole statement."""
    for left, right in pairwise(chains):
        if not left.parts or not right.parts or left.attributes is not None:
            continue
        a, b = left.parts[-1], right.parts[0]
        if isinstance(a, Group) or isinstance(b, Group) or a == b:
            continue
        if _is_word(a) and _is_word(b) and not text[a.end_pos : b.start_pos].strip(" \t"):
            yield a, b, [len(each.parts) == 1 and each.attributes is None for each in (left, right)]


def _tokens(chains: list[Chain]) -> Iterator[Token]:
    for chain in chains:
        for part in chain.parts:
            yield from _tokens(part.chains) if isinstance(part, Group) else [part]


def _is_word(token: Token) -> bool:
    return token[0] not in "\"'" and token.lower() not in ("node", "edge", "graph")
