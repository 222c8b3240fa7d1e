"""Showing a certificate as a small table, in a terminal and in a notebook."""

from abc import ABC, abstractmethod
from html import escape
from typing import Any


class ShownAsTable(ABC):
    @abstractmethod
    def _rows(self) -> list[tuple[str, str]]:
        """Return each row's name and value."""

    def __str__(self) -> str:
        width = max(len(name) for name, _ in self._rows()) + 2
        return "\n".join(f"{name:<{width}}{value}" for name, value in self._rows())

    def _repr_html_(self) -> str:
        row = '<tr><th scope="row">{}</th><td>{}</td></tr>'
        rows = "".join(row.format(*map(escape, cells)) for cells in self._rows())
        return f'<table class="dataframe"><tbody>{rows}</tbody></table>'

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self))
