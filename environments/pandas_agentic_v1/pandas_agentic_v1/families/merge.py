"""Audit a left join of orders to shipments."""

import json
from collections import Counter
from random import Random

from pandas_agentic_v1.cleaning import EXPORT, read_distinct
from pandas_agentic_v1.compare import compare_json
from pandas_agentic_v1.family import Knobs, Problem
from pandas_agentic_v1.orders import draw_export, with_duplicates
from pandas_agentic_v1.tables import write_csv

OUTPUT = "result.json"
CARRIERS = ("DHL", "DPD", "FedEx", "GLS", "UPS", "USPS")

PROMPT = f"""\
{EXPORT.format(name="left.csv")}

`right.csv` lists shipments, with the columns order_id, shipment_id and carrier. It has exact \
duplicate rows too. An order may have no shipment, or several different ones, and a shipment may \
name an order that is not in the export.

Counting each set of duplicates once in both files, audit the LEFT join of orders to shipments on \
order_id. Write `{OUTPUT}` in the same directory, as one JSON object with these fields and no other:

{{"joined_rows": <integer>, "left_only": ["<order_id>", ...], "right_only": ["<order_id>", ...]}}

- joined_rows is the number of rows in the join: one for each shipment of an order, and one for \
an order that has none.
- left_only lists the order_ids that are in left.csv and not in right.csv.
- right_only lists the order_ids that are in right.csv and not in left.csv.
- The lists may be in any order.

Only the file is graded. Python and pandas are installed."""


def generate(rng: Random, knobs: Knobs) -> Problem:
    # Slips can't cancel out in the row count. Dropping second shipments loses fewer rows than
    # duplicate orders or orphans add, and an inner join loses more than all slips together add.
    shipped = max(knobs.num_rows // 2, 1)
    seconds = shipped // 10
    orphans = rng.randint(seconds + 1, 2 * seconds + 1)
    export = draw_export(rng, knobs.num_rows, knobs.mess_rate, spare_ids=orphans)
    ordered = [order.order_id for order in export.orders]
    matched = rng.sample(ordered, shipped - orphans)

    ids = matched + matched[:seconds] + export.unused_ids
    rng.shuffle(ids)
    numbers = sorted(rng.sample(range(1_000_000, 10_000_000), len(ids)))
    rows = [(id_, f"SH-{n}", rng.choice(CARRIERS)) for id_, n in zip(ids, numbers, strict=True)]
    known = set(matched)
    joining = [index for index, id_ in enumerate(ids) if id_ in known]
    repeated = rng.sample(joining, min(rng.randint(1, seconds or 1), len(joining)))
    shipments = write_csv(
        ("order_id", "shipment_id", "carrier"), with_duplicates(rng, rows, repeated)
    )
    return Problem(PROMPT, {"left.csv": export.text, "right.csv": shipments}, _key(ordered, ids))


def reference(files: dict[str, str]) -> str:
    left, right = ([row[0] for row in read_distinct(files[n])] for n in ("left.csv", "right.csv"))
    return _key(left, right)


def check(text: str, key: str, tolerance: float) -> None:
    compare_json(text, key, (), tolerance)


def _key(left: list[str], right: list[str]) -> str:
    shipments = Counter(right)
    return json.dumps(
        {
            "joined_rows": sum(shipments[order_id] or 1 for order_id in left),
            "left_only": sorted(set(left) - set(right)),
            "right_only": sorted(set(right) - set(left)),
        }
    )
