from pandas_agentic_v1.families import fees, merge, reconcile, repair, restate, settle
from pandas_agentic_v1.family import Family

FAMILIES: dict[str, Family] = {
    "repair": repair,
    "reconcile": reconcile,
    "merge": merge,
    "restate": restate,
    "settle": settle,
    "fees": fees,
}
