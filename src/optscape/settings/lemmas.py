"""The clouds of random points on which lemmas are tried."""

from typing import Annotated

from pydantic import Field

from optscape.settings.base import Count, Section, Whole


class Lemmas(Section):
    points: Annotated[Count, Field(ge=200, le=10**5)]
    seed: Whole
