"""The settings, and what each one allows."""

from typing import Self

import verifiers.v1 as vf
from pydantic import Field, FiniteFloat, model_validator

from geo_distance.pairs import NARROWEST_KM, SHORTEST_KM, Tier
from geo_distance.prompt import Notation
from geo_distance.sphere import HALF_GLOBE_KM


class GeoDistanceTaskConfig(vf.TaskConfig):
    full_credit_err: FiniteFloat = Field(default=0.01, gt=0)
    """Relative error up to which an answer scores 1. The prompt states it."""
    zero_credit_err: FiniteFloat = Field(default=0.5, gt=0)
    """Relative error from which an answer scores 0."""

    @model_validator(mode="after")
    def _thresholds_in_order(self) -> Self:
        if self.full_credit_err >= self.zero_credit_err:
            raise ValueError(
                f"full_credit_err ({self.full_credit_err}) must be below "
                f"zero_credit_err ({self.zero_credit_err})"
            )
        return self


class GeoDistanceConfig(vf.TasksetConfig):
    num_tasks: int = Field(default=400, ge=1)
    """How many tasks to generate."""
    seed: int = 0
    """Picks the tasks. Train and evaluate on different seeds."""
    min_km: FiniteFloat = Field(default=10.0, ge=SHORTEST_KM)
    """The shortest distance."""
    near_km: FiniteFloat = 200.0
    """Where the `near` tier ends and `general` begins."""
    max_km: FiniteFloat = Field(default=19500.0, le=HALF_GLOBE_KM)
    """The longest distance, up to half the globe."""
    tiers: list[Tier] = Field(default=["axis", "near", "general", "parallel"], min_length=1)
    """The tiers that tasks take in turn. `antimeridian` and `polar` are also on offer."""
    notation: Notation = "decimal"
    """How the prompt writes coordinates."""
    task: GeoDistanceTaskConfig = GeoDistanceTaskConfig()

    @model_validator(mode="after")
    def _distances_in_order(self) -> Self:
        if min(self.near_km - self.min_km, self.max_km - self.near_km) < NARROWEST_KM:
            raise ValueError(
                f"min_km ({self.min_km}), near_km ({self.near_km}) and max_km ({self.max_km}) "
                f"must rise in that order, each by at least {NARROWEST_KM} km"
            )
        return self
