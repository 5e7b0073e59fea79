"""The config and the claims of the papers that ship."""

from importlib.resources import files
from types import SimpleNamespace

from optscape.paper.config import Common, Config
from optscape.papers.curvature.settings.config import Settings as Curvature
from optscape.papers.nesterov.settings.config import Settings as Nesterov
from optscape.pipeline.config_files import merge_config
from optscape.pipeline.layout import workflow_folder
from optscape.settings.catalogue import read_paper

DEFAULTS = workflow_folder() / "config.yaml"
PAPERS, CAPTIONS = zip(
    *(read_paper(files(f"optscape.papers.{name}")) for name in ("nesterov", "curvature")), strict=True
)
CLAIMS = {name: claim for paper in PAPERS for name, claim in paper.by_id.items()}


def configured(*files, **overrides):
    """Each top-level key as an attribute. `plain` has all values, and `nesterov` that paper's settings."""
    config = Config(merge_config([DEFAULTS, *files], overrides), [Nesterov, Curvature, Common])
    keys = {key: value for section in (Common, Curvature, Nesterov) for key, value in config.section(section)}
    return SimpleNamespace(**keys, plain=config.resolved(), nesterov=config.section(Nesterov))
