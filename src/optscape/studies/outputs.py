"""The files in a study's folder, and the functions that make them."""

from collections.abc import Collection
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any

from optscape.pipeline.layout import figure_files, folder_name, table_files


@dataclass(frozen=True)
class Outputs:
    kind: str
    name: str
    folder: str = ""
    omitted: Collection[str] = ()
    """The kind's figures, tables and other files that this study has no use for."""

    @property
    def title(self) -> str:
        """It heads the figures and tables. A plain word is only a label."""
        return "" if folder_name(self.name) == self.name else self.name

    @property
    def captions(self) -> dict[str, str]:
        return {figure: caption for figure, (_, caption) in self._declared("FIGURES").items()}

    @property
    def figures(self) -> dict[str, str]:
        wanted = {
            name: function for name, (function, _) in self._declared("FIGURES").items() if name not in self.omitted
        }
        return {name: f"{self._package}.plots:{function}" for name, function in wanted.items()}

    @property
    def tables(self) -> dict[str, str]:
        return {name: f"{self._package}.tables:{name}" for name in self._declared("TABLES") if name not in self.omitted}

    @property
    def extras(self) -> dict[str, str]:
        """The other files that follow from the study's result alone, by their whole names."""
        wanted = {name: call for name, call in self._declared("EXTRAS").items() if name not in self.omitted}
        return {"summary.json": "optscape.studies.summary:summary_json", **wanted}

    @property
    def shown(self) -> dict[str, list[str]]:
        """The inputs of the study's page, beside its result."""
        measured = self._declared("MEASURED")
        return {
            "figures": [f"{self.folder}/{name}.png" for name in self.figures if name not in measured],
            "tables": [f"{self.folder}/tables/{name}.csv" for name in self.tables],
        }

    @property
    def downloads(self) -> list[str]:
        """Every file of the figures and tables that the page shows."""
        shown = {file for files in self.shown.values() for file in files}
        return [file for _, files in self.drawn if shown.intersection(files) for file in files]

    @property
    def drawn(self) -> list[tuple[str, list[str]]]:
        """Each figure's and table's function, with its files."""
        return [
            *((call, figure_files(name, self.folder)) for name, call in self.figures.items()),
            *((call, table_files(name, self.folder)) for name, call in self.tables.items()),
        ]

    @property
    def files(self) -> list[str]:
        others = (f"{self.folder}/{name}" for name in (*self.extras, "report.html"))
        return [*(file for _, files in self.drawn for file in files), *others]

    def upgraded(self, study: Any) -> Any:
        """A result in today's form, though an earlier release may have stored it."""
        return resolve_name(upgrade)(study) if (upgrade := self._declared("UPGRADE")) else study

    @property
    def _package(self) -> str:
        return f"optscape.studies.{self.kind}"

    def _declared(self, name: str) -> Any:
        return getattr(resolve_name(f"{self._package}.outputs:"), name, {})
