from geo_distance.config import GeoDistanceConfig, GeoDistanceTaskConfig
from geo_distance.harness import NullHarness
from geo_distance.taskset import (
    GeoDistanceData,
    GeoDistanceEnv,
    GeoDistanceTask,
    GeoDistanceTaskset,
)

__all__ = [
    "GeoDistanceConfig",
    "GeoDistanceData",
    "GeoDistanceEnv",
    "GeoDistanceTask",
    "GeoDistanceTaskConfig",
    "GeoDistanceTaskset",
    "NullHarness",
]
