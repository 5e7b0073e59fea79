"""A figure as PDF, SVG, PNG and CSV, the same bytes for the same content."""

import textwrap
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from optscape.pipeline.text_files import write_csv
from optscape.plots.canvas import Drawing, lay_out, styled
from optscape.settings.style import Style

UNDATED: dict[str, dict[str, Any]] = {".pdf": {"CreationDate": None}, ".svg": {"Date": None}, ".png": {}}


def write_figure(draw: Callable[[], Drawing], outputs: Sequence[Path], style: Style, title: str) -> None:
    *pictures, table = outputs
    with styled(style):
        figure, data = draw()
        if title:
            figure.suptitle(textwrap.fill(title, 80), parse_math=False)
        lay_out(figure)
        for picture in pictures:
            figure.savefig(picture, metadata=UNDATED[picture.suffix])
    write_csv(data, table)
