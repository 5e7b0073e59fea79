# The studies of the kind `comparison`. Each problem and method is a job of its own; studies.smk draws what they find.
from optscape.studies.comparison.settings import Effort as StudyEffort
from optscape.studies.comparison.wording import macro_words as study_macro_words

study_comparisons = {folder: each for folder, each in study_settings.items() if each.kind == "comparison"}
study_problems = {folder: folder_names(each.problems) for folder, each in study_comparisons.items()}
study_methods = {folder: folder_names(each.methods) for folder, each in study_comparisons.items()}
study_prefixes = study_macro_words([study_names[folder] for folder in study_comparisons], "study")
for study_comparison in study_comparisons:
    project.numbers(f"studies.{study_comparison}")


def study_compared(wildcards):
    return study_comparisons[wildcards.study_comparison]


def study_problem(wildcards):
    return study_compared(wildcards).problem(study_problems[wildcards.study_comparison][wildcards.study_problem])


def study_made_data(*problems):
    """The data files that other rules make."""
    paths = (os.path.relpath(problem.data) for problem in problems if hasattr(problem, "data"))
    return [path for path in paths if is_produced(workflow, path)]


def study_alone(wildcards):
    """The threads of a job beside which no other should run."""
    return workflow.cores if workflow.local_exec else 1


def study_runs(wildcards):
    folder = wildcards.study_comparison
    places = [(problem, method) for problem in study_problems[folder] for method in study_methods[folder]]
    return [f"results/comparisons/{folder}/runs/{problem}/{method}.zip" for problem, method in places]


wildcard_constraints:
    study_comparison="|".join(map(re.escape, study_comparisons)) or "(?!)",
    study_problem="[^/]+",
    study_method="[^/]+",


ruleorder: study_rank_methods > run_study


rule study_check_comparison:
    """Find the mistakes in a comparison before any of its runs."""
    input:
        lambda wildcards: study_made_data(*study_compared(wildcards).problems.values()),
    output:
        "results/comparisons/{study_comparison}/checked.txt",
    # It goes first and alone. As an input of the runs, it would rerun them all whenever a method was added.
    priority: 100
    threads: study_alone
    resources:
        mem_mb=4000,
    params:
        call="optscape.studies.comparison.jobs:check",
        name=lambda wildcards: study_names[wildcards.study_comparison],
        settings=study_compared,
        user_code=True,
    script:
        JOB


rule study_describe_problem:
    """Describe a problem, and find its minimum."""
    input:
        lambda wildcards: study_made_data(study_problem(wildcards)),
    output:
        "results/comparisons/{study_comparison}/problems/{study_problem}.zip",
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        call="optscape.studies.comparison.jobs:describe",
        problem=study_problem,
        user_code=True,
    script:
        JOB


rule study_run_method:
    """Tune one method on one problem, and run it with the chosen settings."""
    input:
        lambda wildcards: study_made_data(study_problem(wildcards)),
    output:
        "results/comparisons/{study_comparison}/runs/{study_problem}/{study_method}.zip",
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        call="optscape.studies.comparison.jobs:run",
        problem=study_problem,
        method=lambda wildcards: study_compared(wildcards).methods[
            study_methods[wildcards.study_comparison][wildcards.study_method]
        ],
        effort=lambda wildcards: study_compared(wildcards).part(StudyEffort),
        device=project.common.device,
        user_code=True,
    script:
        JOB


rule study_time_methods:
    """Time all methods on one machine, while nothing else runs."""
    input:
        runs=study_runs,
    output:
        "results/comparisons/{study_comparison}/seconds.parquet",
    threads: study_alone
    resources:
        mem_mb=4000,
        runtime=120,
    params:
        call="optscape.studies.comparison.entry:time_runs",
        settings=study_compared,
        device=project.common.device,
        user_code=True,
    script:
        JOB


rule study_rank_methods:
    """Gather a comparison's runs, and rank them."""
    input:
        "results/comparisons/{study_comparison}/checked.txt",
        problems=lambda wildcards: [
            f"results/comparisons/{wildcards.study_comparison}/problems/{problem}.zip"
            for problem in study_problems[wildcards.study_comparison]
        ],
        runs=study_runs,
        seconds=lambda wildcards: [f"results/comparisons/{wildcards.study_comparison}/seconds.parquet"]
        * study_compared(wildcards).seconds,
    output:
        "results/studies/{study_comparison}.zip",
    resources:
        mem_mb=4000,
    params:
        call="optscape.studies.comparison.entry:gather_jobs",
        settings=study_compared,
        user_code=True,
    script:
        JOB


rule study_name_numbers:
    """Name a comparison's numbers for figures/numbers.tex."""
    input:
        study="results/studies/{study_comparison}.zip",
    output:
        "results/numbers/studies.{study_comparison}.json",
    localrule: True
    params:
        call="optscape.studies.comparison.tables:numbers",
        prefix=lambda wildcards: study_prefixes[study_names[wildcards.study_comparison]] + "_",
    script:
        JOB
