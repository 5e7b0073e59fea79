rule label_inputs:
    """Draw the inputs, and label them with a random teacher network."""
    output:
        "results/teacher.zip",
    priority: 2  # The longest chains start first, so that no core waits for them at the end.
    localrule: True
    params:
        call="optscape.papers.nesterov.experiments.teacher:label",
        settings=nesterov.students.teacher,
        initialisation=nesterov.students.initialisation,
    script:
        JOB
