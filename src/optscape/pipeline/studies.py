"""The jobs of a user's study: what each kind computes, draws and tabulates."""

from optscape.pipeline.layout import folder_name
from optscape.pipeline.plan import Job, Plan

FIGURES = {
    "function": {"geometry": "geometry", "convergence": "convergence"},
    "dataset": {"step_sizes": "schedules", "curvature_profile": "curvature", "robustness": "readings"},
    "network": {name: name for name in ("training", "landscape", "geometry", "spectrum", "surfaces")},
}
TABLES = {"function": ("constants", "prescription", "checks"), "dataset": ("ranking",), "network": ("geometry",)}


def plan_outputs(plan: Plan, kind: str, name: str, folder: str, study: Job) -> tuple[list[Job], dict[str, object]]:
    """The jobs that write a study's folder, and the arguments of its section in a report."""
    place = {"folder": folder, "title": "" if folder_name(name) == name else name}  # A plain word is only a label.
    figures = {
        figure: plan.figure(figure, f"studies.{kind}.plots:{function}", **place, study=study)
        for figure, function in FIGURES[kind].items()
    }
    tables = {
        table: plan.table(table, f"studies.{kind}.tables:{table}", **place, study=study) for table in TABLES[kind]
    }
    section: dict[str, object] = {"study": study, "figures": figures, "tables": tables}
    files = [
        plan.text(f"{folder}/summary.json", "report.sections:summary_json", study=study),
        plan.text(f"{folder}/report.html", "report.page:study_page", studies={name: section}),
    ]
    if kind == "network":
        files.append(plan.text(f"{folder}/weights.npz", "pipeline.store:weights_file", study=study))
    return [*figures.values(), *tables.values(), *files], section
