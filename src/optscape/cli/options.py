"""The options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

CODE = "FILE.py:NAME"
Out = Annotated[Path | None, Option(metavar="DIR", help="Write figures, tables and report.html here.")]
Json = Annotated[bool, Option("--json", help="Print the summary as JSON, and nothing else.")]
OwnOptimiser = Annotated[str | None, Option(metavar=CODE, help="An optax transformation, or an object like one.")]
Label = Annotated[
    str | None, Option(metavar="COLUMN", help="Name or number. [default: label, class, target, or the last that fits]")
]
Positive = Annotated[str | None, Option(metavar="CLASS", help="The class that counts as +1 against the rest.")]
Header = Annotated[bool | None, Option(help="Whether the table has a header, where that is in doubt.")]
Decimal = Annotated[str | None, Option(metavar=".|,", help="The decimal mark, where that is in doubt.")]
Categorical = Annotated[list[str] | None, Option(metavar="COLUMN", help="Read a column as categories. Repeatable.")]
Ignore = Annotated[list[str] | None, Option(metavar="COLUMN", help="Leave a column out. Repeatable.")]
Keep = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="Use a column that looks like an identifier. Repeatable.")
]
Missing = Annotated[
    str | None, Option(metavar="refuse|drop", help="What becomes of rows with missing cells. [default: refuse]")
]
Device = Annotated[str, Option(metavar="cpu|gpu", help="Where JAX computes.")]
Directory = Annotated[Path, Option("--directory", "-d", metavar="DIR", help="The project's folder.")]
Seed = Annotated[int | None, Option(help="[default: 0]")]


def split(text: str) -> list[str]:
    return [item.strip() for item in text.strip("[]() ").split(",")]
