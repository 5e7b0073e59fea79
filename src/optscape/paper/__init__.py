"""What a paper's Snakefile imports. docs/papers.md is the guide."""

from optscape.paper.project import RULES, Project
from optscape.pipeline.layout import JOB
from optscape.settings.variants import Variants

__all__ = ["JOB", "RULES", "Project", "Variants"]
