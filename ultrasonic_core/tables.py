"""Read a CSV file as spreadsheets save it."""

import csv
from collections.abc import Sequence
from pathlib import Path

from ultrasonic_core.errors import InputError

_MOST_BYTES = 20_000_000


def read_table(path: Path, columns: Sequence[str]) -> list[tuple[int, dict[str, str]]]:
    """Return each row's line number, and its cells by the first line's names in lower case."""
    try:
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(f"{path}: larger than the limit of {_MOST_BYTES // 10**6} MB")
        with path.open(newline="", encoding="utf-8-sig") as file:
            lines = file.readlines()
        # A title, or a hint for the spreadsheet, may stand above the names.
        named = (n for n, line in enumerate(lines) if all(name in line.lower() for name in columns))
        top = next(named, 0)
        lines[:top] = [""] * top
        # Spreadsheets that write decimal commas separate cells by semicolons.
        delimiter = max(",;\t", key=next(filter(str.strip, lines), "").count)
        table = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
        rows = [(table.line_num, row) for row in table if "".join(row).strip()]
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except UnicodeError as error:
        raise InputError(f"{path}: not UTF-8 text") from error
    except csv.Error as error:
        raise InputError(f"{path}: line {table.line_num}: not valid CSV: {error}") from error
    header = [name.strip().lower() for name in rows[0][1]] if rows else []
    if any(header.count(name) != 1 for name in columns) or len(rows) < 2:
        raise InputError(f"{path}: needs rows under a first line that names {', '.join(columns)}")
    for number, row in rows[1:]:
        if "".join(row[len(header) :]).strip():
            raise InputError(f"{path}: line {number} has more cells than the first line")
    blank = dict.fromkeys(header, "")
    return [
        (n, blank | dict(zip(header, map(str.strip, row), strict=False))) for n, row in rows[1:]
    ]
