"""The one table that all pages share, with its column plan and the columns of the model's nodes.

Its rows are the user's upload, the table of an example, or a sample from the current model. An
upload's rows, plan and matches stay in the session.
"""

import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from hashlib import sha256
from typing import Literal, TypeVar

from mbexplorer.api.column_plans import Coded, Dataset, Role, Sources, coded_as_is, under_names
from mbexplorer.api.sampling import sample_dataset
from mbexplorer.api.tables import UploadedTable, example_table
from mbexplorer.catalog import nhefs
from mbexplorer.errors import InputError
from mbexplorer.model.model import Model, fingerprint
from mbexplorer.wording import counted, listing, name_text
from mbexplorer_app.server import background
from mbexplorer_app.state import cache
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.tables import uploads
from mbexplorer_app.tables.column_table import ColumnTable
from mbexplorer_app.text import show
from mbexplorer_app.widgets import controls
from mbexplorer_app.widgets.settings import Choice, Number, Seed, Settings

T = TypeVar("T")
Origin = Literal["sampled", "example", "upload"]

UPLOAD = "shared-table"
_TARGET = "shared-target"
ORIGINS: dict[Origin, str] = {"sampled": "Sampled", "example": "NHEFS", "upload": "Your table"}


def _usual_origin(record: Settings) -> Origin:
    """An example opens on its own rows, unless the upload has a column for each of its nodes."""
    work, file = workspace(), uploads.held(UPLOAD)
    if work.current.example == nhefs.NAME:
        return "example"
    if file is None:
        return "sampled"
    is_foreign = work.is_unedited_example and SharedTable(record.model, "upload", file).unmatched
    return "sampled" if is_foreign else "upload"


class TableSettings(Settings, page="data"):
    origin = Choice[Origin](ORIGINS, _usual_origin)
    rows = Number(10, 200_000, 1000)
    seed = Seed()


@dataclass(frozen=True)
class SharedTable:
    """What a job on the Data page is given. A sample has `size` rows, and no `file`."""

    model: Model
    origin: Origin
    file: UploadedTable | None = None
    size: int = 0
    seed: int = 0

    @property
    def is_sampled(self) -> bool:
        """Only then is the model known to be right, so that its own values are true."""
        return self.file is None

    @property
    def rows(self) -> int:
        return self.size if self.file is None else len(self.file.frame)

    @property
    def name(self) -> str:
        """What `--data` would be given."""
        return "sample.csv" if self.file is None else self.file.name

    @cached_property
    def columns(self) -> ColumnTable:
        """The plan of a file, under the file's own names."""
        if self.file is None:
            raise InputError("Sampled rows have no column plan.")
        return ColumnTable("shared", [self.file], [], for_tests=True)

    @cached_property
    def namesakes(self) -> dict[str, str]:
        """The column of each measured node that a column is named after."""
        nodes = self.model.graph.varying
        return {node: node for node in nodes} if self.is_sampled else self._sources.matches(nodes)

    @property
    def _sources(self) -> Sources:
        return self.columns.sources

    @cached_property
    def chosen(self) -> dict[str, str]:
        """The columns that the user has matched to the other nodes."""
        if self.is_sampled:
            return {}
        free = set(self._sources.names).difference(self.namesakes.values())
        asked = set(self.model.graph.varying).difference(self.namesakes)
        stated = controls.private_choice(self._choices, dict[str, str]())
        return {node: name for node, name in stated.items() if node in asked and name in free}

    @property
    def _choices(self) -> str:
        return f"{self.columns.subject}-matches"

    def matcher(self, node: str) -> Callable[[str | None], None]:
        """A widget's callback that gives the node a column. It holds no rows."""
        return partial(_match, self._choices, node)

    @cached_property
    def matches(self) -> dict[str, str]:
        """The column of each node that has one. A column that the user left out is no match."""
        edits = {} if self.is_sampled else self.columns.edits
        return {
            node: name
            for node, name in (self.namesakes | self.chosen).items()
            if edits.get(name, {}).get("role") != "out"
        }

    @property
    def unmatched(self) -> list[str]:
        return [node for node in self.model.graph.varying if node not in self.matches]

    @property
    def target(self) -> str | None:
        """The column of a file whose boundary is sought, by its node's name if it has one."""
        edits = self.columns.edits
        usable = [name for name in self._sources.names if edits.get(name, {}).get("role") != "out"]
        stated = controls.private_choice(_TARGET, "")
        outcome = self.matches.get(self.model.outcome or "")
        wanted = (self.matches.get(stated, stated), outcome, self.columns.likely_target)
        column = next((name for name in (*wanted, *usable[-1:]) if name in usable), None)
        return next((node for node, name in self.matches.items() if name == column), column)

    def coded(
        self,
        roles: Mapping[str, Role] | None = None,
        *,
        complete: bool = False,
        target: str | None = None,
        marked: Collection[str] = (),
    ) -> Coded:
        """The columns of the nodes in `roles`, or else all columns that the plan uses.

        A matched column has its node's name. A row with a missing value is kept, and marked by
        `Dataset.missing`, unless the plan drops it, the value is an "exposure" or an "outcome",
        or the rows must be `complete`. For the nodes in `marked`, the plan has no say.
        """
        if lacking := [node for node in roles or () if node not in self.matches]:
            raise InputError(
                f"The table has no column for {listing(map(name_text, lacking), 4)}. Give it one"
                " under Match, at the top right of the Data page, or make the node latent if it"
                " was not measured."
            )
        if self.is_sampled:
            sample = cache.remembered("shared-sample", self.key(), self._sample)
            return coded_as_is(sample, roles or dict.fromkeys(sample.names, "covariate"))
        fixed = None if roles is None else {self.matches[n]: role for n, role in roles.items()}
        column = target and self.matches.get(target, target)
        kept = [self.matches[node] for node in marked]
        planned = self.columns.planned(fixed, complete=complete, target=column, marked=kept)
        if planned.coded is None:
            raise InputError(f"{planned.failure} See Columns on the Data page.")
        return under_names(planned.coded, self.matches)

    def dataset(self, roles: Mapping[str, Role] | None = None) -> Dataset:
        return self.coded(roles).datasets[0]

    def show_file(self) -> None:
        """The example's credit, or else the uploader or the upload with the ways to read it."""
        if self.origin == "example":
            show(nhefs.CREDIT, css="muted")
        else:
            ask_upload()

    def show_summary(self, coded: Coded) -> None:
        """What the plan does to a file, for a user who has not opened the Columns tab."""
        [data], plan, rows = coded.datasets, coded.plan, self.rows
        groups = {
            "Binned": [c.name for c in plan.used if c.kind == "binned"],
            "Tested on the rows that have a value": sorted(data.skipping),
            "Left out": [c.name for c in plan.columns if c.role == "out"],
        }
        parts = [f"{counted(data.rows, 'row')} and {counted(len(plan.used), 'column')} are used."]
        if dropped := rows - data.rows:
            parts.append(f"{dropped:,} of {rows:,} rows are dropped for missing values.")
        parts += [f"{fate}: {listing(names, 4)}." for fate, names in groups.items() if names]
        show(" ".join(parts), css="muted")

    def _sample(self) -> Dataset:
        if not self.model.graph.varying:
            raise InputError("This model has no measured variable. Draw one, or pick an example.")
        with warnings.catch_warnings(action="ignore"):  # the page says where the numbers are from
            return sample_dataset(self.model, self.size, self.seed)

    def key(self, *settings: object) -> str:
        """Differs whenever the rows, their plan, the model, its roles or the `settings` do."""
        model = self.model
        rows: object = self.size, self.seed
        if self.file is not None:
            rows = self.file.token, self.columns.edits, self.matches
        parts = fingerprint(model), model.treatments, model.outcome, rows, settings
        return sha256(repr(parts).encode()).hexdigest()

    def run(
        self,
        title: str,
        slot: str,
        settings: object,
        function: Callable[..., T],
        *arguments: object,
    ) -> T:
        """`function(*arguments)` as a job that can be canceled, and is remembered by `key`.

        `settings` has whatever else the result depends on. It is told apart by its repr.
        """
        key, private = self.key(settings), not self.is_sampled
        return background.run(
            title, key, function, *arguments, slot=f"data-{slot}", private=private
        )


def choose_target(name: str) -> None:
    """The names of a table's columns are the user's data, so they stay out of the settings."""
    controls.set_private_choice(_TARGET, name)


def _match(key: str, node: str, column: str | None) -> None:
    stated = controls.private_choice(key, dict[str, str]())
    others = {other: name for other, name in stated.items() if other != node and name != column}
    controls.set_private_choice(key, others | ({node: column} if column else {}))


def current() -> SharedTable | None:
    """None while the user's table is chosen and none has been uploaded."""
    settings = TableSettings.read()
    if settings.origin == "sampled":
        return SharedTable(settings.model, "sampled", None, settings.rows, settings.seed)
    if settings.origin == "example":
        return SharedTable(settings.model, "example", example_table())
    return of_upload()


def of_upload() -> SharedTable | None:
    file = uploads.held(UPLOAD)
    return None if file is None else SharedTable(workspace().model, "upload", file)


def of_file() -> SharedTable | None:
    """The table for a page that has samples of its own."""
    table = current()
    return of_upload() if table is None or table.is_sampled else table


def choose_origin(origin: Origin) -> None:
    """The example's table comes with its graph."""
    work = workspace()
    if origin == "example" and work.current.example != nhefs.NAME:
        work.load_example(nhefs.NAME)
    TableSettings.origin.store(origin)


def ask_upload() -> None:
    """The uploader, or the uploaded file with the ways to read it."""
    hint = "A row for each case. It stays in your session, and every page can use it."
    uploads.table(UPLOAD, "Your table", hint, partial(TableSettings.origin.store, "upload"))
