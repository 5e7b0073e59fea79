"""The workflow's jobs of a comparison that compute. A command or a call in Python does the same work in one process."""

from typing import Any

from optscape.arrays import Result
from optscape.runtime.progress import track
from optscape.studies.comparison.entrant import Entrant
from optscape.studies.comparison.problems import Loaded, load_problem
from optscape.studies.comparison.settings import ComparisonStudy, Effort, Method, Problem
from optscape.studies.sources import naming

Entrants = dict[tuple[str, str], Entrant]


def prepare(settings: ComparisonStudy) -> tuple[dict[str, Loaded], Entrants]:
    """Each problem, and each method on it. Any mistake shows here, with its key, before anything has run."""
    problems, entrants = {}, {}
    for name in track(list(settings.problems), "Checking"):
        with naming(f"problems.{name}"):
            problems[name] = load_problem(settings.problem(name))
        for method, entry in settings.methods.items():
            with naming(f"methods.{method}" + (f", on the problem {name}" if len(problems) > 1 else "")):
                entrants[name, method] = Entrant(problems[name], entry, settings.part(Effort))
    return problems, entrants


def check(name: str, settings: ComparisonStudy) -> str:
    with naming(f"studies.{name}"):
        prepare(settings)
    return "No mistake was found.\n"


def describe(problem: Problem) -> dict[str, Any]:
    return {"facts": load_problem(problem).described()}


def run(problem: Problem, method: Method, effort: Effort) -> Result:
    return Entrant(load_problem(problem), method, effort).run()
