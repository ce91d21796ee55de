"""The settings, and what each one allows."""

import warnings

import verifiers.v1 as vf
from pydantic import Field, FiniteFloat, field_validator

from pandas_agentic_v1.families import FAMILIES
from pandas_agentic_v1.orders import MAX_ROWS


class PandasAgenticTaskConfig(vf.TaskConfig):
    float_tolerance: FiniteFloat = Field(default=0.001, gt=0)
    """How far an amount of money may be from the key. Keep it below 0.005."""

    @field_validator("float_tolerance")
    @classmethod
    def _warn_if_loose(cls, tolerance: float) -> float:
        if tolerance >= 0.005:
            warnings.warn(
                f"float_tolerance {tolerance} pays wrong rounding; values below 0.005 don't",
                stacklevel=1,
            )
        return tolerance


class PandasAgenticConfig(vf.TasksetConfig):
    families: list[str] = Field(default=["repair", "reconcile", "merge"])
    """The families that tasks take in turn. `restate`, `settle` and `fees` are the hard ones."""
    num_rows: int = Field(default=60, ge=1, le=MAX_ROWS)
    """Orders per table in the easy families. The limit keeps a right answer under 4 MB."""
    mess_rate: FiniteFloat = Field(default=0.18, ge=0, le=1)
    """Share of region, units and price cells that are missing, in the easy families."""
    difficulty: int = Field(default=2, ge=1, le=3)
    """How many rules or faults interact, in the hard families."""
    seed: int = 20260827
    """Picks the tasks. The default's first 60 are the benchmark, so train on another."""
    num_tasks: int | None = Field(default=None, ge=1)
    """How many tasks to generate. Unset, the stream is endless."""
    image: str = Field(default="amancevice/pandas:slim-3.0.5", min_length=1)
    """The sandbox image. It needs python3 with pandas, and overrides the runtime's image."""
    task: PandasAgenticTaskConfig = PandasAgenticTaskConfig()

    @field_validator("families")
    @classmethod
    def _known_families(cls, families: list[str]) -> list[str]:
        if not families or not set(families) <= FAMILIES.keys():
            raise ValueError(f"families must list one or more of {', '.join(FAMILIES)}")
        return families
