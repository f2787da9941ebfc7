"""A table of results, for the terminal, a Markdown file or a page."""

from dataclasses import dataclass

from tabulate import tabulate


@dataclass(frozen=True)
class Table:
    """Cells of text under a title."""

    title: str
    header: list[str]
    rows: list[list[str]]

    def __str__(self) -> str:
        cells = tabulate(self.rows, self.header, "github", disable_numparse=True)
        return f"{self.title}\n\n{cells}\n"
