"""Measure a text, and break it into lines that fit. Lengths are in the figure's pixels."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial

from matplotlib.text import Text

MATHEMATICS = r"(?<!\\)\$(?:\\.|[^$\\])+\$"


def extent(text: Text) -> tuple[float, float]:
    """The text's length along its lines and its depth across them, however it is turned."""
    angle = text.get_rotation()
    if angle % 90:
        text.set_rotation(0)
    box = Text.get_window_extent(text)  # An annotation's own extent includes its arrow.
    if angle % 90:
        text.set_rotation(angle)
    return (box.height, box.width) if angle % 180 == 90 else (box.width, box.height)


def tighten(text: Text) -> None:
    """The fonts' own line spacing is loose for a label."""
    if "\n" in text.get_text():
        text.set_linespacing(1.25)


def longest_word(text: Text) -> float:
    """The least room in which the text wraps without breaking a word."""
    whole = text.get_text()
    lengths = [_length(text, word) for word in re.findall(f"(?:{_sign(text)})+", whole)]
    text.set_text(whole)
    return max(lengths, default=0.0)


def wrap(text: Text, room: float) -> float:
    """Break the text into lines of about equal length, never inside a formula. Return how much deeper it became."""
    length, depth = extent(text)
    if length <= room:
        return 0.0
    whole, sign, length_of = text.get_text(), _sign(text), cache(partial(_length, text))
    lines = []
    for line in whole.split("\n"):
        words = [part for word in re.findall(f"(?:{sign})+", line) for part in _cut(word, sign, length_of, room)]
        lines += _balanced(words, length_of, room)
    text.set_text("\n".join(lines))
    tighten(text)
    return extent(text)[1] - depth


def _sign(text: Text) -> str:
    """The pattern of what cannot be broken."""
    return rf"{MATHEMATICS}|\\\$|[^ \n]" if text.get_parse_math() else r"[^ \n]"


def _length(text: Text, line: str) -> float:
    text.set_text(line)
    return extent(text)[0]


def _cut(word: str, sign: str, length_of: Callable[[str], float], room: float) -> Iterator[str]:
    """A word that is longer than a line, such as a path, breaks anywhere."""
    if length_of(word) <= room or re.search(MATHEMATICS, word):
        yield word
    else:
        yield from _filled(re.findall(sign, word), "", length_of, room)


def _balanced(words: list[str], length_of: Callable[[str], float], room: float) -> list[str]:
    lines = _filled(words, " ", length_of, room)
    while len(lines) > 1:
        room = min(room, max(map(length_of, lines))) - 1
        narrower = _filled(words, " ", length_of, room)
        if len(narrower) > len(lines) or max(map(length_of, narrower)) > room:
            break
        lines = narrower
    return lines


def _filled(parts: list[str], space: str, length_of: Callable[[str], float], room: float) -> list[str]:
    lines = parts[:1] or [""]
    for part in parts[1:]:
        if length_of(longer := lines[-1] + space + part) <= room:
            lines[-1] = longer
        else:
            lines.append(part)
    return lines
