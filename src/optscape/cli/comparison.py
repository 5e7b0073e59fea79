"""The command that compares optimisers."""

from contextlib import chdir
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated, Any

from typer import Argument

from optscape.cli.options import Device, Json, Out
from optscape.cli.study import present
from optscape.runtime.process import own_process


def compare(
    file: Annotated[Path, Argument(metavar="FILE.yaml", help="The problems and methods. Its paths start from there.")],
    device: Device = "cpu",
    out: Out = None,
    json: Json = False,
) -> None:
    """Tune several optimisers alike, and rank them on a budget of calls."""
    from optscape.pipeline.config_files import read_study
    from optscape.settings.validation import validate
    from optscape.studies.comparison.settings import ComparisonStudy
    from optscape.studies.sources import naming

    settings = validate(ComparisonStudy, read_study(file), str(file))
    own_process(user_code=settings.runs_user_code)

    def run() -> Any:
        with naming(str(file)), chdir(file.parent):
            return resolve_name("optscape.studies.comparison.entry:run_study")(settings)

    present(settings, run, device, out, json)
