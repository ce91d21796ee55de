"""The task families. Each is a folder here, which defines `FAMILY`, and a line below."""

from importlib import import_module

from pandas_agentic_v1.family import Family

FAMILIES: dict[str, Family] = {
    name: import_module(f"{__name__}.{name}").FAMILY
    for name in [
        "repair",
        "reconcile",
        "merge",
        "restate",
        "settle",
        "fees",
        "wrangle",
        "investigate",
    ]
}
