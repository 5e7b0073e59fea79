"""Run a study from a command's options, and print its summary."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from optscape.data.user_code import is_reference
from optscape.runtime.process import collect_seldom, own_process


def run_study(kind: str, options: dict[str, Any]) -> None:
    from optscape.settings.validation import validate
    from optscape.studies.kinds import KINDS

    device, out, as_json = options.pop("device"), options.pop("out"), options.pop("json")
    settings = validate(KINDS[kind], {name: value for name, value in options.items() if value is not None}, "options")
    own_process(user_code=any(is_reference(str(value)) for value in options.values()))
    present(settings, lambda: resolve_name(f"optscape.studies.{kind}.entry:run_study")(settings), device, out, as_json)


def present(settings: Any, run: Callable[[], Any], device: str, out: Path | None, as_json: bool) -> None:
    """Run the study that has these `settings`, write its folder if there is one, and print its summary."""
    collect_seldom()
    from optscape.cli.terminal import summary_text
    from optscape.studies.crew import Crew
    from optscape.studies.folder import write_folder
    from optscape.studies.origin import from_command_line
    from optscape.studies.summary import summary_json

    def compute() -> Any:
        with redirect_stdout(sys.stderr):  # A user's file may print.
            return run()

    with Crew() as crew:
        if out is not None:
            crew.start(f"optscape.studies.{settings.kind}.plots")  # Before JAX is loaded.
        resolve_name("optscape.runtime.device:use_device")(device.lower())
        origin, omitted = from_command_line(settings.model_dump(mode="json"), out), getattr(settings, "omitted", ())
        result = compute() if out is None else write_folder(settings.kind, compute, out, origin, omitted, crew)
    sys.stdout.write(summary_json(result) if as_json else summary_text(result["summary"], origin, out) + "\n")
