"""Mistakes in Snakemake's config arguments that it would pass over, or answer with a traceback."""

import re
from argparse import ArgumentParser
from collections.abc import Sequence

from optscape.errors import InputError
from optscape.pipeline.config_files import read_config


def config_arguments(arguments: Sequence[str]) -> tuple[list[str], list[str]]:
    """The values of --config and of --configfile. Of a repeated option, Snakemake would keep only the last."""
    parser = ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--config", "-C", nargs="*", action="append", default=[])
    parser.add_argument("--configfile", "--configfiles", nargs="*", action="append", default=[])
    given = vars(parser.parse_known_args(arguments)[0])
    for option, groups in given.items():
        if len(groups) > 1:
            raise InputError(f"--{option} is given twice, and the first would be lost; list all values after one")
    return next(iter(given["config"]), []), next(iter(given["configfile"]), [])


def vet(arguments: Sequence[str]) -> None:
    """Before Snakemake starts, since it reads them before the workflow can."""
    settings, files = config_arguments(arguments)
    for setting in settings:
        if not re.match(r"[A-Za-z_][\w-]*\w=", setting):
            raise InputError(
                f"--config takes KEY=VALUE, such as 'students={{seeds: 6}}', after the targets; not {setting!r}"
            )
    for file in files:
        if not read_config(file):
            raise InputError(f"{file} holds no settings")
