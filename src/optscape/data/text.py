"""Open a text file, plain or compressed, once it is known to be within the limits."""

import bz2
import gzip
import io
import lzma
import re
import unicodedata
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile, ZipFile

import numpy as np

from optscape.data.faults import listed
from optscape.data.limits import require_within
from optscape.errors import InputError

BLOCK = 2**20
KEPT_BYTES = 2**25
SAMPLE_LINES = 500
NOT_TEXT = (
    "this is not UTF-8 text (plain, gzip, bzip2, xz or zip), nor a Parquet file; export the table as one of those "
    "(in a spreadsheet: CSV UTF-8)"
)

# NFKC would turn 10³ into 103, and the punctuation of Chinese and Japanese text into separators and quotes.
_FOLDED = re.compile("[^¹²³⁰-⁹，；｜＂]+")
_INVISIBLE = re.compile('[\ufeff\u200b\u200e\u200f\x1a]|(?<!\0)\0++(?![^\\s,;|"])')


@dataclass(frozen=True)
class Text:
    """`sample` is the first lines, less empty ones and remarks. `counts` says how often each separator occurs."""

    file: IO[str]
    sample: list[str]
    counts: Counter[str]

    def block(self, size: int = BLOCK) -> str:
        """The next whole lines, each with its end, of about `size` characters in all. With 0, the next line."""
        block = self.file.read(size) + self.file.readline()
        return clean(block if block.endswith("\n") or not block else block + "\n")


def _only_member(stream: IO[bytes]) -> IO[bytes]:
    archive = ZipFile(stream)
    names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
    if {"[Content_Types].xml", "mimetype"} & set(names):
        raise InputError("this is a spreadsheet's own format; save the sheet as CSV UTF-8")
    if len(names) != 1:
        raise InputError(f"this zip archive holds {len(names)} files ({listed(names, most=6)}); unpack the one to read")
    return archive.open(names[0])


OPENERS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
    b"PK\3\4": _only_member,
}
"""By a file's first bytes, since downloads often lose their endings."""


@contextmanager
def open_text(path: Path) -> Iterator[Text]:
    try:
        with open(path, "rb") as packed, ExitStack() as stack:
            opener = next((each for start, each in OPENERS.items() if packed.peek().startswith(start)), None)
            require_within("bytes", 0 if opener else path.stat().st_size)
            source, counts = _measured(stack.enter_context(opener(packed)) if opener else packed, path.is_file())
            with io.TextIOWrapper(source, encoding="utf-8-sig") as file:
                yield Text(file, _sample(file), counts)
    except UnicodeDecodeError:
        raise InputError(NOT_TEXT) from None
    except (OSError, EOFError, lzma.LZMAError, zlib.error, BadZipFile, RuntimeError) as error:
        raise InputError(getattr(error, "strerror", None) or str(error)) from None


def is_parquet(path: Path) -> bool:
    """The byte after the mark tells it from a header that starts with these letters. A pipe is left unread."""
    with suppress(OSError):
        return path.is_file() and np.fromfile(path, np.uint8, 5).tobytes() == b"PAR1\x15"
    return False


def is_arff(text: Text) -> bool:
    first = next((line.lstrip() for line in text.sample if not line.lstrip().startswith("%")), "")
    return first.lower().startswith("@relation")


def clean(text: str) -> str:
    """One spelling for each letter, digit and minus sign, and nothing that an editor does not show."""
    if text.isascii() and "\0" not in text and "\x1a" not in text:
        return text
    text = _INVISIBLE.sub("", text)
    if "\0" in text:
        raise InputError(NOT_TEXT)
    return _FOLDED.sub(lambda run: unicodedata.normalize("NFKC", run[0]), text).replace("\u2212", "-")


def _measured(stream: IO[bytes], repeatable: bool) -> tuple[IO[bytes], Counter[str]]:
    """Count through the bytes, then start again. A copy serves a pipe, and saves unpacking a small file twice."""
    copy, counts, size, line = io.BytesIO(), Counter[str](), 0, 0
    while block := stream.read(BLOCK):
        size += len(block)
        counts.update(_marks(block))
        end = max(block.rfind(b"\n"), block.rfind(b"\r"))
        line = line + len(block) if end < 0 else len(block) - end - 1
        require_within("bytes", size)
        require_within("bytes in a line", line)
        require_within("rows", max(counts["\n"], counts["\r"]))
        if size <= KEPT_BYTES or not repeatable:
            copy.write(block)
    source = copy if copy.tell() == size else stream
    source.seek(0)
    return source, counts


def _marks(block: bytes) -> dict[str, int]:
    codes = np.frombuffer(block, np.uint8)
    counts = {mark: int(np.count_nonzero(codes == ord(mark))) for mark in "\n\r\t;|,:" if ord(mark) in block}
    if b" " in block:  # A run of spaces is one separator.
        counts[" "] = int(np.count_nonzero((codes[:-1] == ord(" ")) & (codes[1:] > ord(" "))))
    return counts


def _sample(file: IO[str]) -> list[str]:
    lines: list[str] = []
    size = 0
    for line in map(clean, file):
        if line.strip(" \t;|,\n") and not line.lstrip().startswith("# "):
            lines.append(line.removesuffix("\n"))
            size += len(line)
        if len(lines) == SAMPLE_LINES or (size > BLOCK and len(lines) >= 10) or size > 32 * BLOCK:
            break
    file.seek(0)
    return lines
