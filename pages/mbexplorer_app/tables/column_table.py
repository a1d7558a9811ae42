"""The editable table with a row for each column of the user's tables.

The edits name the user's columns and levels, so they stay in the session, like the tables.
"""

from collections.abc import Collection, Mapping, Sequence
from hashlib import sha256

import pandas as pd

from mbexplorer.api.column_plans import GAPS, ROLES, Edits, Gaps, PlannedTable, Role, TablePlanner
from mbexplorer.api.tables import UploadedTable
from mbexplorer.api.tables import renamed as with_names
from mbexplorer_app import components
from mbexplorer_app.state import cache
from mbexplorer_app.widgets import controls


class ColumnTable:
    """`leading` are the roles that one column each must take, such as the treatment.

    `renamed` gives columns the names of the model's variables that they stand for. A table
    `for_tests` of independence can leave its missing values to each test. `start` has the edits
    that hold until the user makes one here.
    """

    def __init__(
        self,
        key: str,
        tables: Sequence[UploadedTable],
        leading: Sequence[Role],
        renamed: Mapping[str, str] | None = None,
        *,
        for_tests: bool = False,
        start: Edits | None = None,
    ) -> None:
        def planner() -> TablePlanner:
            frames: dict[str, pd.DataFrame] = {}
            for table in tables:
                frame = with_names(table.frame, renamed)
                frames[table.name + " (the second)" * (table.name in frames)] = frame
            return TablePlanner(frames, leading, for_tests)

        self._key, self._leading, self._start = key, leading, start or {}
        self._gaps: list[Gaps] = ["skip", "drop", "level"] if for_tests else ["drop", "level"]
        inputs = list(tables), leading, renamed
        self._planner = cache.remembered(f"{key}-planner", inputs, planner)
        self.sources = self._planner.sources
        # A corrected file with the same columns keeps the edits.
        names = [list(table.frame) for table in tables]
        self.subject = sha256(repr((key, leading, names)).encode()).hexdigest()
        if (message := components.news("columns")).get("subject") == self.subject:
            controls.set_private_choice(self.subject, dict(message["edits"]))
            controls.set_private_choice(f"{self.subject}-received", message["id"])

    @property
    def edits(self) -> Edits:
        return controls.private_choice(self.subject, self._start)

    @property
    def likely_target(self) -> str | None:
        return self._planner.likely_target

    def change(self, name: str, **changes: object) -> None:
        edits = self.edits
        controls.set_private_choice(
            self.subject, {**edits, name: {**edits.get(name, {}), **changes}}
        )

    def planned(
        self,
        fixed: Mapping[str, Role] | None = None,
        *,
        complete: bool = False,
        target: str | None = None,
        marked: Collection[str] = (),
    ) -> PlannedTable:
        """The same object comes back until the tables, the edits or the arguments change."""
        edits, planner = self.edits, self._planner
        edits = {**edits, **{name: {**edits.get(name, {}), "gaps": "skip"} for name in marked}}
        if target is not None:
            edits = {**edits, target: {**edits.get(target, {}), "role": "target"}}
        return cache.remembered(
            f"{self._key}-planned",
            (planner, edits, fixed, complete),
            lambda: planner.planned(edits, fixed, complete=complete),
        )

    def show(self, height: str, fixed: Mapping[str, Role] | None = None) -> None:
        """`height` is the most that the table may take, in CSS."""
        roles = {role: ROLES[role] for role in (*self._leading, "covariate", "out")}
        if not self._leading:
            roles["covariate"] = "used"
        data = {
            "subject": self.subject,
            "received": controls.private_choice(f"{self.subject}-received", None),
            "edits": list(self.edits.items()),
            "rows": self.planned(fixed).rows,
            "tables": list(self.sources.frames),
            "roles": roles,
            "gaps": {gaps: GAPS[gaps] for gaps in self._gaps},
            "areRolesFixed": fixed is not None,
            "height": height,
        }
        components.mount("columns", data, "columns/columns")
