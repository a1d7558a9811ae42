"""Files of tables as other programs save them, and what a plan makes of them."""

import io
import tempfile
from pathlib import Path

import openpyxl
import pyreadstat

from mbexplorer.api.column_plans import to_datasets
from mbexplorer.api.tables import TableOptions
from mbexplorer.io.tables.catalog import read_table


def saved(frame, method, **options):
    file = io.BytesIO()
    getattr(frame, method)(file, **options)
    return file.getvalue()


def by_readstat(frame, kind="sav", **options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "t")
        getattr(pyreadstat, f"write_{kind}")(frame, path, **options)
        return path.read_bytes()


def workbook(*sheets, merged=()):
    """The first sheet is empty, and the last has the `merged` ranges."""
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    for cells in merged:
        sheet.merge_cells(cells)
    book.save(file)
    return file.getvalue()


def frame_from(content, name="t", **options):
    """The cells in a file's text or bytes. No public function stops short of coding them."""
    return read_table(content.encode() if isinstance(content, str) else content, name, **options)


def coded(*tables, columns=None, **options):
    """Each table is a DataFrame, or a file's text or bytes."""
    options = TableOptions(**options)
    frames = {}
    for place, table in enumerate(tables):
        name, reading = f"t{place}", options.of_table(place, len(tables))._asdict()
        is_file = isinstance(table, str | bytes)
        frames[name] = frame_from(table, name, **reading) if is_file else table
    return to_datasets(frames, columns, options)


def cells(result, which=0):
    data = result.datasets[which]
    return {name: [data.levels[name][code] for code in data.codes[name]] for name in data.names}
