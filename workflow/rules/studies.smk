from optscape.pipeline.layout import folder_name
from optscape.pipeline.studies import plan_outputs

study_outputs, study_sections = [], {}
for study_name, study in settings.studies.items():
    folder, function = folder_name(study_name), f"studies.{study.kind}.entry:run_study"
    computed = plan.result(f"studies/{folder}", function, user_code=True, device=settings.device, settings=study)
    written, section = plan_outputs(plan, study.kind, study_name, f"figures/studies/{folder}", computed)
    study_outputs += written
    study_sections[study_name] = section


rule run_study:
    """Run one of the user's studies."""
    input:
        job("studies/{study}"),
    output:
        "results/studies/{study}.zip",
    log:
        "logs/studies/{study}.log",
    threads: 1
    resources:
        mem_mb=4000,
        runtime=120,
        gpu=gpus("studies/{study}"),
    shell:
        JOB


rule draw_study:
    """Draw one figure of a study."""
    input:
        job("figures/studies/{study}/{name}"),
    output:
        figure_files("{name}", "figures/studies/{study}"),
    log:
        "logs/figures/studies/{study}/{name}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=1000,
        runtime=5,
    shell:
        JOB


rule tabulate_study:
    """Write one table of a study."""
    input:
        job("figures/studies/{study}/tables/{name}"),
    output:
        table_files("{name}", "figures/studies/{study}"),
    log:
        "logs/figures/studies/{study}/tables/{name}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=500,
        runtime=5,
    shell:
        JOB


rule summarise_study:
    """Write a study's summary, report or weights."""
    input:
        job("figures/studies/{study}/{file}"),
    output:
        "figures/studies/{study}/{file}",
    log:
        "logs/figures/studies/{study}/{file}.log",
    localrule: True
    threads: 1
    resources:
        mem_mb=1000,
        runtime=5,
    shell:
        JOB
