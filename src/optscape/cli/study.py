"""Run a study from a command's options, and print its summary."""

import sys
from contextlib import redirect_stdout
from pkgutil import resolve_name
from typing import Any

from optscape.data.user_code import is_reference
from optscape.runtime.process import own_process


def run_study(kind: str, options: dict[str, Any]) -> None:
    from optscape.settings.validation import validate
    from optscape.studies.kinds import KINDS

    device, out, as_json = options.pop("device"), options.pop("out"), options.pop("json")
    settings = validate(KINDS[kind], {name: value for name, value in options.items() if value is not None}, "options")
    own_process(user_code=any(is_reference(str(value)) for value in options.values()))

    def compute() -> Any:
        with redirect_stdout(sys.stderr):  # A user's file may print.
            return resolve_name(f"optscape.studies.{kind}.entry:run_study")(settings)

    from optscape.cli.terminal import summary_text
    from optscape.runtime.device import use_device
    from optscape.studies.folder import write_folder
    from optscape.studies.summary import summary_json

    use_device(device.lower())
    result = compute() if out is None else write_folder(kind, compute, out)
    if as_json:
        sys.stdout.write(summary_json(result))
        return
    print(summary_text(result["summary"], {"Files": [("report", str(out / "report.html"))] if out else []}))
