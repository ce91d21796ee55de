from pandas_agentic_v1.config import PandasAgenticConfig, PandasAgenticTaskConfig
from pandas_agentic_v1.taskset import PandasAgenticData, PandasAgenticTask, PandasAgenticTaskset

__all__ = [
    "PandasAgenticConfig",
    "PandasAgenticData",
    "PandasAgenticTask",
    "PandasAgenticTaskConfig",
    "PandasAgenticTaskset",
]
