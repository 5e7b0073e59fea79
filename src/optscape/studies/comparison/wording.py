"""A comparison's settings and names as text."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from typing import Any


def settings_text(settings: Mapping[str, Any] | None, digits: int = 6) -> str:
    """
    >>> settings_text({"learning_rate": {"use": "linear_schedule", "init_value": 0.1}, "nesterov": True})
    'learning_rate=(use=linear_schedule, init_value=0.1), nesterov=true'
    """

    def shown(value: Any) -> str:
        if isinstance(value, Mapping):
            return f"({settings_text(value, digits)})"
        return (
            f"{value:.{digits}g}"
            if isinstance(value, float)
            else str(value).lower()
            if isinstance(value, bool)
            else str(value)
        )

    return ", ".join(f"{name}={shown(value)}" for name, value in (settings or {}).items())


def macro_words(names: Iterable[str], otherwise: str) -> dict[str, str]:
    """Each name's Latin letters and digits. A name that starts with none, or shares them, is told by its place.

    >>> macro_words(["L-BFGS", "Adam+", "adam", "β"], "method")
    {'L-BFGS': 'L_BFGS', 'Adam+': 'method2', 'adam': 'method3', 'β': 'method4'}
    """
    words = {name: "_".join(re.findall(r"[A-Za-z0-9]+", _unaccented(name))) for name in names}
    plain = [word.replace("_", "").lower() for word in words.values()]
    return {
        name: word if word[:1].isalpha() and plain.count(plain[place]) == 1 else f"{otherwise}{place + 1}"
        for place, (name, word) in enumerate(words.items())
    }


def _unaccented(name: str) -> str:
    return "".join(letter for letter in unicodedata.normalize("NFKD", name) if not unicodedata.combining(letter))
