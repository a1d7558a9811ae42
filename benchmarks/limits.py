"""Time and peak memory of refusing an input past each limit.

Each file is read by a fresh process. The time leaves out imports; the memory includes them.
"""

import gzip
import io
import resource
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import openpyxl

from mbexplorer.api.column_plans import to_datasets
from mbexplorer.errors import InputError
from mbexplorer.io.files import decode, read_file
from mbexplorer.io.models.reading import parse_project
from mbexplorer.io.tables.catalog import read_table


def names(prefix, count, between=" "):
    return between.join(f"{prefix}{i}" for i in range(count))


def edges(template):
    return "\n".join(template.format(a, b) for a in range(999) for b in range(999))


def variables(count, levels):
    kind = f"type discrete [{levels}] {{ {names('s', levels, ',')} }};"
    return "".join(f"variable v{i} {{ {kind} }}\n" for i in range(count))


def default_tables():
    row = "{ default 1" + " 0" * 199 + "; }\n"
    return variables(99, 200) + "".join(f"probability (v{i} | v0, v1) {row}" for i in range(2, 99))


def entities():
    chain = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(10))
    return f'<!DOCTYPE BIF [<!ENTITY e0 "x">{chain}]><BIF>&e10;</BIF>'


def workbook(rows):
    empty, book = io.BytesIO(), io.BytesIO()
    openpyxl.Workbook().save(empty)
    with zipfile.ZipFile(empty) as old, zipfile.ZipFile(book, "w", zipfile.ZIP_DEFLATED) as new:
        for part in old.namelist():
            new.writestr(part, old.read(part).replace(b"<sheetData>", b"<sheetData>" + rows))
    return book.getvalue()


MODELS = {
    "File of 201 MB": lambda: b" " * 201_000_000,
    "Gzip that inflates to 2 GB": lambda: gzip.compress(b" " * 10**8) * 20,
    "XML entity expansion": entities,
    "XML, a million levels": lambda: "<BIF><NETWORK><VARIABLE>" + "<OUTCOME>a</OUTCOME>" * 10**6,
    "dagitty, a million nodes": lambda: f"dag {{ {names('v', 10**6)} }}",
    "dagitty, a million edges": lambda: "dag {" + edges("a{} -> b{}") + "}",
    "dagitty, {999} -> {999}": lambda: f"{{{names('a', 999)}}} -> {{{names('b', 999)}}}",
    "dagitty, a million braces": lambda: "dag " + "{" * 10**6,
    "dagitty, a million words": lambda: "dag {" + "a " * 10**6 + "}",
    "DOT, a million ↔": lambda: "digraph {" + edges("a{} -> b{} [dir=both];") + "}",
    "Tetrad, a million edges": lambda: (
        f"Graph Nodes:\n{names('a', 999, ';')};{names('b', 999, ';')}\nGraph Edges:\n"
        + edges("1. a{} --> b{}")
    ),
    "Model string, a million nodes": lambda: f"[{names('v', 10**6, '][')}]",
    "BIF, 100,000 nodes": lambda: variables(10**5, 2),
    "BIF, a table of 2^41 cells": lambda: (
        variables(41, 2) + f"probability (v40 | {names('v', 40, ',')}) {{ default 1 0; }}"
    ),
    "BIF, 97 tables of 8 million cells": default_tables,
}
TABLES = {
    "CSV, 2,000,001 rows of 45": lambda: names("c", 45, ",") + ("\n1" + ",1" * 44) * 2_000_001,
    "CSV, 99 million rows": lambda: b"a\n" + b"1\n" * 99_000_000,
    "CSV, 180 million cells": lambda: names("c", 100, ",") + ("\n1" + "," * 99) * 1_800_000,
    "CSV, 50 million columns": lambda: b"a," * 50_000_000,
    "CSV, 2 million levels": lambda: "id\n" + names("p", 2_000_000, "\n"),
    "xlsx that inflates to 300 MB": lambda: workbook(b" " * 300_000_000),
    "xlsx, 3 million rows": lambda: workbook(b"<row><c><v>1</v></c></row>" * 3_000_000),
}


def make(case, path):
    content = (MODELS | TABLES)[case]()
    path.write_bytes(content if isinstance(content, bytes) else content.encode())


def refuse(case, path):
    start, message = time.perf_counter(), "NOT REFUSED"
    try:
        if case in MODELS:
            parse_project(decode(read_file(path)))
        else:
            to_datasets({"table": read_table(read_file(path), "table")})
    except InputError as error:
        message = str(error).rpartition(": ")[2].removeprefix("This is past the ")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.perf_counter() - start, peak / (1e6 if sys.platform == "darwin" else 1e3), message


def main():
    print(f"{'Input':36}{'Seconds':>8}{'MB':>6}  Refusal")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, max_tasks_per_child=1) as pool,
    ):
        path = Path(folder, "input")
        for case in MODELS | TABLES:
            pool.submit(make, case, path).result()
            seconds, megabytes, message = pool.submit(refuse, case, path).result()
            print(f"{case:36}{seconds:8.2f}{megabytes:6.0f}  {message[:60]}", flush=True)


if __name__ == "__main__":
    main()
