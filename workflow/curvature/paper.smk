from optscape.papers.curvature.settings.logistic import Grid, Problem

curvature = project.settings(CurvatureSettings)
regularisers = curvature.logistic.regularisers


wildcard_constraints:
    regulariser=r"\w+",


include: "training.smk"
include: "theory.smk"
include: "counterexamples.smk"
include: "variants.smk"
include: "claims.smk"
include: "figures.smk"
