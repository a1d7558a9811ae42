"""Another program's log of tests: from a file to a log, and from a log to traces.

Most lines leave out the given set. It is the blanket so far, which the reader follows.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import pandas as pd

from mbexplorer import limits
from mbexplorer.data.sources import Sources
from mbexplorer.discovery.recorder import Recorder
from mbexplorer.discovery.running import TraceSetup
from mbexplorer.discovery.trace import Recording
from mbexplorer.errors import InputError
from mbexplorer.graph.boundaries import check_measured, markov_boundary
from mbexplorer.graph.mixed import Graph, unknown_name
from mbexplorer.independence.data_test import check_alpha
from mbexplorer.independence.oracle import Oracle
from mbexplorer.independence.verdict import Given, Verdict
from mbexplorer.io.files import decode
from mbexplorer.io.tables.catalog import read_table
from mbexplorer.io.traces import TraceFile
from mbexplorer.model.model import Model
from mbexplorer.wording import located, shown, unix_lines


@dataclass(frozen=True, slots=True)
class LoggedTest:
    """`p` is None if the test gave no answer. `independent` is None unless the log states it."""

    place: str
    x: str
    y: str
    given: tuple[str, ...]
    p: float | None
    phase: str
    working: tuple[str, ...] = ()
    independent: bool | None = None


@dataclass
class LoggedRun:
    """`target` and `boundary` are None if the log does not hold them."""

    target: str | None = None
    tests: list[LoggedTest] = field(default_factory=list)
    boundary: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Log:
    """`notes` say what was passed over."""

    program: str
    runs: list[LoggedRun]
    notes: tuple[str, ...] = ()

    @property
    def names(self) -> list[str]:
        """Every variable, in the order in which the log first names it."""
        names: dict[str, None] = {}
        for run in self.runs:
            names |= dict.fromkeys([run.target] if run.target else [])
            names |= dict.fromkeys(n for test in run.tests for n in (test.x, test.y, *test.given))
            names |= dict.fromkeys(run.boundary or ())
        return list(names)

    @property
    def targets(self) -> list[str]:
        return [run.target for run in self.runs if run.target]


def p_value(text: str) -> float:
    try:
        # A p-value has no thousands, so a comma can only be a decimal one.
        p = float(text.replace(",", "."))
    except ValueError:
        p = -1
    if not 0 <= p <= 1:
        raise InputError(f"The p-value must be a number from 0 to 1, and not {shown(text)}.")
    return p


COLUMNS = ("x", "y", "given", "p")
# How R, Python and Java write that a cell holds nothing.
_NOTHING = {"", "NA", "NaN", "nan", "None", "null", "NULL", "character(0)", "∅"}


def read_plain(frame: pd.DataFrame, places: Sequence[str]) -> Log:
    """`places` names each row for messages, as "Line 2" does."""
    limits.check_limit(len(frame), limits.TRACE_TESTS, "tests in a trace")
    xs, ys, givens, ps = (_column(frame, name) for name in COLUMNS)
    has_phases = "phase" in (str(label).strip().lower() for label in frame.columns)
    phases = _column(frame, "phase") if has_phases else [""] * len(frame)
    tested, run = {*xs, *ys}, LoggedRun()
    for place, x, y, given, p, phase in zip(places, xs, ys, givens, ps, phases, strict=True):
        with located(place):
            if not (x and y):
                raise InputError("A test needs a name under both 'x' and 'y'.")
            value = None if p in _NOTHING else p_value(p)
            run.tests.append(LoggedTest(place, x, y, _given(given, tested), value, phase or "log"))
    if all(test.p is None for test in run.tests):
        raise InputError("The table holds no test with a p-value.")
    return Log("a table of tests", [run], tuple(frame.attrs.get("notes", ())))


def _column(frame: pd.DataFrame, name: str) -> list[str]:
    try:
        cells = frame[Sources({"": frame}).label("", name)]
    except InputError as error:
        raise InputError(
            f"{error} A log is the text of bnlearn's debug = TRUE, or a table with the columns"
            " x, y, given and p."
        ) from None
    return [_text(cell) for cell in cells.astype(object).where(cells.notna(), "")]


def _text(cell: object) -> str:
    if isinstance(cell, list | tuple | set | frozenset):
        return ";".join(map(str, cell))
    # A column of numbered variables that has empty cells is stored as floats.
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell).strip()


def _given(cell: str, tested: Collection[str]) -> tuple[str, ...]:
    if cell in tested:
        return (cell,)
    if cell in _NOTHING:
        return ()
    # As Java prints a list, and as this program saves a set.
    if cell[0] + cell[-1] in ("[]", "{}"):
        cell = cell[1:-1].replace(",", ";")
    names = tuple(name.strip() for name in cell.split(";") if name.strip())
    for name in names:
        parts = name.replace(",", " ").replace("|", " ").split()
        if name not in tested and len(parts) > 1 and all(part in tested for part in parts):
            raise InputError(f"Put ';' between the given names in {shown(cell)}.")
    return names


SIGNATURE = re.compile(
    r"^(#+>? ?)?\* (learning the markov blanket of|forward phase for node) ", re.M
)
_P = r"\( ?p-value: (?P<p>\S+?)(?: , obs/cell: \S+)? ?\)\.?"
_LINES = {
    kind: re.compile(pattern)
    for kind, pattern in {
        "ranked": r"> (?P<name>.+) has p-value (?P<p>\S+) \.",
        "start": r"\* learning the markov blanket of (?P<name>.+) \.",
        "initial": r"\* initial set includes ' (?P<set>.*)'\.",
        "best": rf"@ (?P<name>.+) included in the markov blanket {_P}",
        "included": rf"> node (?P<name>.+) included in the markov blanket {_P}",
        "left out": rf"> .+? indep\. (?P<name>.+?) given ' (?P<set>.*)' {_P}",
        "blanket": r"> markov blanket \( \d+ (?P<rounds> ?)nodes \) now is ' (?P<set>.*)'\.",
        "growing": r"\* checking nodes for association\.",
        "shrinking": r"\* checking nodes for exclusion\.",
        "retested": r"> node .+? is (?P<answer>dependent on|independent from) (?P<name>.+?)"
        rf"(?: given (?P<set>.*))? {_P}",
        "member": r"> node (?P<name>.+) (?P<answer>remains in|removed from)"
        rf" the markov blanket\. {_P}",
        "result": r'\[\d+\] (?P<quoted>".*")|character\(0\)',
        "held back": r"@ (not enough observations per cell|skipping node) .*",
        "structure": r"\* checking consistency of markov blankets\.",
        "remark": r"-*|[!*] (checking node|skipping node|re\w+ing) .*|> restarting \w+ loop\."
        r"|> conditioning subset: .*|@ (limiting conditioning|markov blanket is unchanged).*",
    }.items()
}
# No line that bnlearn prints about the largest graph is longer.
_LONGEST_LINE = 100_000
Line = tuple[str, str, dict[str, str]]


def read_bnlearn(text: str) -> Log:
    notes: list[str] = []
    sections: dict[str, list[Line]] = {}
    for place, kind, fields in _lines(text, notes):
        if kind == "start":
            if fields["name"] in sections:
                raise InputError(
                    f"{place}: A second run for '{fields['name']}' begins. Keep one in the file."
                )
            section = sections[fields["name"]] = []
        section.append((place, kind, fields))
    readers = [_BnlearnRun(target, lines) for target, lines in sections.items()]
    runs = [reader.read() for reader in readers]
    if any(reader.has_rounds for reader in readers):
        notes.append("If this is inter.iamb, bnlearn has not printed its last round of tests.")
    return Log("bnlearn", runs, tuple(notes))


def _lines(text: str, notes: list[str]) -> Iterator[Line]:
    start = SIGNATURE.search(text)
    assert start  # the caller has looked
    limits.check_limit(text.count("p-value"), 2 * limits.TRACE_TESTS, "p-values in a log")
    # A console's transcript begins with commands, and knitr puts a prefix before each line.
    first, prefix = text.count("\n", 0, start.start()), start[1] or ""
    is_retracing = is_over = False
    for number, whole in enumerate(text.split("\n")[first:], first + 1):
        line, place = whole.removeprefix(prefix.strip()).strip(), f"Line {number}"
        kind, fields = _parsed(line)
        # inter.iamb lists its earlier blankets when it goes in circles.
        is_retracing = line.startswith("! retracing") or (is_retracing and line[:1] == ">")
        is_command = not kind and re.match(r"[>+]( |$)", whole)
        if kind == "structure":
            notes.append(f"{place} and the rest are about the whole network, and were not read.")
            yield place, kind, fields
            return
        if kind not in ("", "remark") and not is_retracing:
            is_over = kind == "result"
            yield place, kind, fields
        elif not (kind or is_retracing or is_command or (is_over and line[:1] == "[")):
            raise InputError(
                f"{place}: {shown(line)} cannot be read. Of bnlearn's logs, those of iamb, gs,"
                " inter.iamb and fast.iamb can be opened."
            )


def _parsed(line: str) -> tuple[str, dict[str, str]]:
    for kind, pattern in _LINES.items() if len(line) < _LONGEST_LINE else ():
        if match := pattern.fullmatch(line):
            return kind, match.groupdict("")
    return "", {}


class _BnlearnRun:
    def __init__(self, target: str, lines: list[Line]) -> None:
        self._target, self._lines, self._run = target, lines, LoggedRun(target)
        self._names = {fields["name"] for _, _, fields in lines if "name" in fields}
        self._most_words = max(len(name.split()) for name in self._names)
        # inter.iamb and fast.iamb, which grow and shrink in rounds, differ by a space.
        self.has_rounds = any(fields.get("rounds") for _, _, fields in lines)
        self._blanket = self._whitelist()
        self._untested: set[str] | None = None  # the members that shrinking has yet to reach
        self._exempt = set(self._blanket)
        self._ranked: dict[str, int] = {}  # this round's tests, by variable

    def read(self) -> LoggedRun:
        for place, kind, fields in self._lines:
            with located(place):
                self._follow(place, kind, fields)
        if self._run.boundary is None and self._untested == set() and not self.has_rounds:
            self._run.boundary = tuple(self._blanket)
        return self._run

    def _whitelist(self) -> list[str]:
        """The log never says that there is one. Its members are held without having joined."""
        held, joined = [], set()
        for _, kind, fields in self._lines:
            names = self._members(fields)
            if kind in ("initial", "best", "included"):
                joined.update(names or [fields.get("name", "")])
            elif kind in ("blanket", "left out", "result"):
                held += [name for name in names if name not in joined]
                if kind != "result":
                    break
        return list(dict.fromkeys(held))

    def _members(self, fields: dict[str, str]) -> list[str]:
        """Spaces part the names of a set, so one that holds a space is matched whole."""
        if "quoted" in fields:
            return re.findall(r'"([^"]*)"', fields["quoted"])
        words, names = fields.get("set", "").split(), []
        while words:
            sizes = range(min(self._most_words, len(words)), 1, -1)
            size = next((k for k in sizes if " ".join(words[:k]) in self._names), 1)
            names.append(" ".join(words[:size]))
            del words[:size]
        return names

    def _follow(self, place: str, kind: str, fields: dict[str, str]) -> None:
        name, members, run = fields.get("name", ""), self._members(fields), self._run
        match kind:
            case "initial":
                self._blanket = [*members, *self._blanket]
            case "growing" | "held back":
                self._ranked, self._untested = {}, None
            case "ranked":
                self._ranked[name] = len(run.tests)
                self._add(place, fields, "grow", None)
            case "best":
                if name in self._ranked:
                    at = self._ranked[name]
                    run.tests[at] = replace(run.tests[at], independent=False)
                self._ranked = {}
                self._blanket.append(name)
            case "included":
                self._add(place, fields, "grow", False)
                self._blanket.append(name)
            case "left out":
                self._check(members, self._blanket)
                self._add(place, fields, "grow", True)
            case "blanket":
                self._check(members, self._blanket)
            case "shrinking":
                # Growing ended because the last round found nothing dependent.
                for at in self._ranked.values():
                    run.tests[at] = replace(run.tests[at], independent=True)
                # IAMB does not test its newest member again.
                self._untested = set(self._blanket[:-1]) - self._exempt
            case "retested" | "member":
                self._shrink(place, fields, members if kind == "retested" else None)
            case "result":
                run.boundary = (*(run.boundary or ()), *members)
            case "structure":
                run.boundary = tuple(self._blanket)

    def _shrink(self, place: str, fields: dict[str, str], given: list[str] | None) -> None:
        name = fields["name"]
        others = [member for member in self._blanket if member != name]
        if given is not None:
            self._check([*given, name], self._blanket)
        leaves = fields["answer"] in ("independent from", "removed from")
        self._add(place, fields, "shrink", leaves)
        # Grow-Shrink starts again after each removal.
        if self._untested is None or (leaves and given is None):
            self._untested = set(self._blanket) - self._exempt
        self._untested.discard(name)
        if leaves:
            self._blanket = others

    def _add(self, place: str, fields: dict[str, str], phase: str, answer: bool | None) -> None:
        name, held, p = fields["name"], tuple(self._blanket), p_value(fields["p"])
        given = tuple(member for member in held if member != name)
        self._run.tests.append(LoggedTest(place, self._target, name, given, p, phase, held, answer))

    @staticmethod
    def _check(printed: list[str], followed: list[str]) -> None:
        if set(printed) != set(followed):
            raise InputError("This set does not follow from the lines above. Are some missing?")


def read_log(content: bytes, name: str) -> Log:
    text = ""
    with suppress(InputError):  # It may be a workbook, and if not, `read_table` says what is wrong.
        text = unix_lines(decode(content)).replace("\N{NO-BREAK SPACE}", " ")
    if SIGNATURE.search(text):
        with located(name):
            return read_bnlearn(text)
    frame = read_table(content, name, odd_rows="keep")
    # The reader passes over titles and empty rows, so the rows are the last lines that are filled.
    filled = [at for at, line in enumerate(text.split("\n"), 1) if re.search(r'[^\s,;|"]', line)]
    places = [f"Line {at}" for at in filled[len(filled) - len(frame) :]]
    with located(name):
        return read_plain(frame, places if text else row_places(len(frame)))


def row_places(count: int) -> list[str]:
    return [f"Test {number}" for number in range(1, count + 1)]


def traces_of(log: Log, model: Model | None, target: str | None, alpha: float) -> TraceFile:
    """Each test gets its answer from p and `alpha`, and is checked against the model, if any."""
    check_alpha(alpha)
    graph = model.graph if model else Graph.of(log.names)
    if target is None and not log.targets:
        raise InputError("A table of tests does not say what its target is. Name the target.")
    if target is not None and log.targets and target not in log.targets:
        raise InputError(
            f"The log holds no run for '{target}', but for {', '.join(map(repr, log.targets))}."
        )
    traces = [
        _LogRecorder(graph, model is not None, alpha).trace(run, run.target or target or "")
        for run in log.runs
        if target is None or run.target in (None, target)
    ]
    return TraceFile(
        traces, model, TraceSetup(log.program, graph.varying, alpha=alpha, logged=True)
    )


class _LogRecorder:
    """Answers the recorder from the log, so that its tests are stored like any others."""

    def __init__(self, graph: Graph, has_truth: bool, alpha: float) -> None:
        self._graph, self._alpha = graph, alpha
        self._oracle = Oracle(graph) if has_truth else None
        self._p: float | None = None

    def trace(self, run: LoggedRun, target: str) -> Recording:
        graph = self._graph
        limits.check_limit(len(run.tests), limits.TRACE_TESTS, "tests in a trace")
        check_measured(graph, target, "target")
        recorder = Recorder(self._answer, lambda *_: [], graph.varying, limits.TRACE_TESTS)
        for test in run.tests:
            with located(test.place):
                self._check_answer(test)
                self._p = test.p
                recorder.working(test.phase, test.working)
                recorder.test(test.x, test.y, test.given)
        for name in run.boundary or ():
            if name not in graph.varying:
                raise unknown_name(name, graph.varying, "measured variable")
        found = None if run.boundary is None else tuple(sorted({*run.boundary}))
        truth = markov_boundary(graph, target) if self._oracle else None
        return Recording(target, found, truth, recorder.steps, 0.0)

    def _answer(self, x: str, y: str, given: Given) -> Verdict:
        separated = self._oracle(x, y, given).separated if self._oracle else None
        return Verdict.logged(self._p, self._alpha, separated)

    def _check_answer(self, test: LoggedTest) -> None:
        if test.p is not None and test.independent not in (None, test.p > self._alpha):
            answer, side = ("independent", "below") if test.independent else ("dependent", "above")
            raise InputError(
                f"The program took p = {test.p:g} for {answer}, so its α was {side} that, and not"
                f" {self._alpha:g}. Give the α that it ran with."
            )
