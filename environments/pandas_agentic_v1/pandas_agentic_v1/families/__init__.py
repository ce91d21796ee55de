from pandas_agentic_v1.families import merge, reconcile, repair
from pandas_agentic_v1.family import Family

FAMILIES: dict[str, Family] = {
    "repair": repair,
    "reconcile": reconcile,
    "merge": merge,
}
