"""A figure or a table as a page shows it, with the files that a reader can download."""

import gzip
import io
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pandas as pd
from PIL import Image

from optscape.report.rendering import cell

MEDIA = {
    ".pdf": "application/pdf",
    ".svg": "image/svg+xml",
    ".png": "image/png",
    ".csv": "text/csv;charset=utf-8",
    ".tex": "application/x-tex",
}
LARGEST_PLAIN_CSV = 200_000
MOST_ROWS = 500
PRINTED_LETTERS = 120
"""So many fit across a printed page."""
THUMBNAIL = (520, 320)
_DEFUSED = tuple(f"'{letter}" for letter in "=+@-")


class Download(NamedTuple):
    label: str
    name: str
    media: str
    content: bytes


def download(path: Path, label: str, name: str) -> Download:
    """`name` lacks the suffix. A large table is compressed, to keep the page small."""
    content = path.read_bytes()
    if path.suffix == ".csv" and len(content) > LARGEST_PLAIN_CSV:
        return Download(f"{label} (gzip)", f"{name}.csv.gz", "application/gzip", gzip.compress(content, 6, mtime=0))
    return Download(label, name + path.suffix, MEDIA[path.suffix], content)


@dataclass(frozen=True)
class Picture:
    """`image` and `thumbnail` are WebP. `note` is the text of a figure that has nothing else to show."""

    name: str
    title: str
    caption: str
    image: bytes
    thumbnail: bytes
    pixels: tuple[int, int]
    inches: float
    downloads: list[Download]
    note: str

    @staticmethod
    def read(png: Path, title: str, caption: str, prefix: str = "") -> "Picture":
        """`prefix` starts the names of its downloads."""
        name, data = prefix + png.stem, png.parent / "data" / f"{png.stem}.csv"
        files = [download(png.with_suffix(f".{kind.lower()}"), kind, name) for kind in ("PDF", "SVG", "PNG")]
        files.append(download(data, "Data", f"{name}.data"))
        with Image.open(png) as opened:
            inches = opened.width / opened.info.get("dpi", (100,))[0]
            image = Image.alpha_composite(Image.new("RGBA", opened.size, "white"), opened.convert("RGBA")).convert(
                "RGB"
            )
        image.thumbnail((4000, 16000))  # WebP takes no more.
        small = image.crop((0, 0, image.width, min(image.height, image.width)))
        small.thumbnail(THUMBNAIL)
        notes = frame(files[-1].content, str).note if files[-1].content.startswith(b"note\n") else []
        return Picture(
            name,
            title or png.stem.replace("_", " ").capitalize(),
            caption,
            _webp(image, lossless=True, quality=20, method=1),
            _webp(small, quality=70, method=2),
            image.size,
            inches,
            files,
            " ".join(notes),
        )


@dataclass(frozen=True)
class Sheet:
    """The first `rows` of a table that has `length`. One that is `wide` is printed a row to a paragraph."""

    name: str
    title: str
    caption: str
    headings: list[str]
    numeric: list[bool]
    rows: list[list[str]]
    length: int
    wide: bool
    downloads: list[Download]

    @staticmethod
    def read(csv: Path, caption: str, prefix: str = "") -> "Sheet":
        name, data = prefix + csv.stem, frame(csv.read_bytes())
        headings = [str(column).replace("_", " ") for column in data.columns]
        values = data.head(MOST_ROWS).to_numpy().tolist()
        columns = [[row[place] for row in values] for place in range(len(headings))]
        longest_words = (
            max(map(len, " ".join([heading, *map(cell, column)]).split()), default=0)
            for heading, column in zip(headings, columns, strict=True)
        )
        return Sheet(
            name,
            csv.stem.replace("_", " ").capitalize(),
            caption,
            headings,
            [any(type(value) in (int, float) for value in column) for column in columns],
            [list(map(cell, row)) for row in values],
            len(data),
            sum(length + 2 for length in longest_words) > PRINTED_LETTERS,
            [download(csv, "CSV", f"{name}.table"), download(csv.with_suffix(".tex"), "LaTeX", f"{name}.table")],
        )


def frame(csv: bytes, cells: type | None = None) -> pd.DataFrame:
    """Empty cells are empty text, and text loses the apostrophe that keeps a spreadsheet from running it."""
    if not csv.strip():
        return pd.DataFrame()
    table = pd.read_csv(io.BytesIO(csv), dtype=cells, keep_default_na=False, na_values=[""]).astype(object).fillna("")
    return table.map(lambda value: value[1:] if isinstance(value, str) and value.startswith(_DEFUSED) else value)


def _webp(image: Image.Image, **options: int) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "webp", **options)
    return buffer.getvalue()
