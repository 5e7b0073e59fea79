from .project import JOB as JOB
from .project import RULES as RULES
from .project import Project as Project
from .project import Variants as Variants
