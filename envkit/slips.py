"""Careless pandas: each family's solution, with one bad habit edited in."""

from pandas_agentic_v1 import PandasAgenticData
from pandas_agentic_v1.taskset import solution

Edits = dict[str, str]

ORDERS_ONCE = "orders = orders.drop_duplicates()"
SHIPMENTS_ONCE = "shipments = shipments.drop_duplicates()"
REPAIR_CENTS = 'prices.map(cents, na_action="ignore")'
RECONCILE_CENTS = 'Decimal(amount).quantize(Decimal("0.01"), ROUND_HALF_UP)'
FLOAT_PRICES = {'text.map(Decimal, na_action="ignore")': "pd.to_numeric(text)"}

CLEANING: dict[str, Edits] = {
    "duplicates kept": {ORDERS_ONCE: ""},
    "$ coerced to missing": {'.str.replace("$", "")': ""},
    "separators coerced to missing": {'.str.replace(",", "")': ""},
    "half-to-even by Decimal": {"ROUND_HALF_UP": "ROUND_HALF_EVEN"},
}

# For each fault of `restate`, the test that a line passes if it looks as though it has it.
LOOKS = {
    "cents": "(lines[MONEY] % 100 == 0).all(axis=1)",
    "dates": 'lines["date"].str[-2:] <= "12"',
    "sign": 'lines["amount"] > 0',
    "columns": 'lines["discount"] > lines["shipping"]',
}


def _deciding(fault: str, test: str) -> Edits:
    """Repair `fault` in just the batches whose lines all pass `test`, whatever the controls say."""
    verdict = f'lines.assign(seen={test}).groupby("batch")["seen"].transform("all")'
    return {"result = repaired": f"lines[{fault!r}] = {verdict}\nresult = repaired"}


# In a hard family, each slip has the name of the trap that it falls into.
SLIPS: dict[str, dict[str, Edits]] = {
    "repair": {
        **CLEANING,
        "last duplicate kept": {"drop_duplicates()": 'drop_duplicates(keep="last")'},
        "only default missing markers": {", keep_default_na=False, na_values=MARKERS": ""},
        "separators in units coerced": {'["units"].str.replace(",", "")': '["units"]'},
        "half-to-even by round()": {REPAIR_CENTS: "prices.map(lambda p: round(float(p), 2))"},
        "half-to-even by pandas": {REPAIR_CENTS: "pd.to_numeric(prices).round(2)"},
        "no rounding": {REPAIR_CENTS: "pd.to_numeric(prices)"},
        "units as 3.0": {'.astype("Int64")': ""},
        "rows with gaps dropped": {"orders.to_csv": "orders.dropna().to_csv"},
        "rows sorted": {"orders.to_csv": 'orders.sort_values("order_id").to_csv'},
    },
    "reconcile": {
        **CLEANING,
        "missing counted as 0": {"prices.dropna()": "prices.fillna(Decimal(0))"},
        "half-to-even by round()": {**FLOAT_PRICES, RECONCILE_CENTS: "round(float(amount), 2)"},
        "half-to-even by pandas": {
            **FLOAT_PRICES,
            RECONCILE_CENTS: "pd.Series([amount]).round(2).item()",
        },
        "no rounding": {RECONCILE_CENTS: "amount"},
        "prices rounded before summing": {"text.map(Decimal,": "text.map(cents,"},
        "mean of the rounded sum": {"present.sum() /": "cents(present.sum()) /"},
        "all-missing category dropped": {
            "result[category] = {": "if present.empty:\n        continue\n    result[category] = {"
        },
    },
    "merge": {
        "duplicates kept": {ORDERS_ONCE: "", SHIPMENTS_ONCE: ""},
        "duplicate orders kept": {ORDERS_ONCE: ""},
        "duplicate shipments kept": {SHIPMENTS_ONCE: ""},
        "inner join": {'how="left"': 'how="inner"'},
        "outer join": {'how="left"': 'how="outer"'},
        "one shipment per order": {
            SHIPMENTS_ONCE: 'shipments = shipments.drop_duplicates("order_id")'
        },
        "key lists swapped": {
            '"left_only": unshipped': '"right_only": unshipped',
            '"right_only": orphans': '"left_only": orphans',
        },
    },
    "restate": {
        **{f"{fault} fault missed": _deciding(fault, "False") for fault in LOOKS},
        **{f"{fault} judged by looks": _deciding(fault, looks) for fault, looks in LOOKS.items()},
        "replay kept": {"tried.merge(chosen)": "tried.merge(chosen.replace(-1, 0))"},
        "real twin dropped": {"repaired(lines).": 'repaired(lines[~lines["batch"].isin(twins)]).'},
    },
    "settle": {
        "leading zeros dropped": {r"[ #-]*(\d+)": r"[ #-]*0*(\d+)"},
        "any digits taken for an order": {r"(?i)\bord(?:er)?[ #-]*(\d+)": r"\d+"},
        "ids read as floats": {"dtype=str, header=0": 'dtype={"id": str, "amount": str}, header=0'},
        "missing references matched": {'orders.dropna(subset="checkout")': "orders"},
        "identical payments merged": {
            '"bank.csv", "memo")': '"bank.csv", "memo").drop_duplicates(["time", "amount", "memo"])'
        },
        "refunds ignored": {"[bank, card, refunds]": "[bank, card, refunds[:0]]"},
        "repeated card rows kept": {'.drop_duplicates("id")': ""},
        "one renumbering followed": {
            '(orders["number"] == new)': '(orders["number"] == new) & (orders["id"] == new)'
        },
        "first quoted order only": {
            '.explode("number")': '.explode("number").drop_duplicates("id")'
        },
        "transfers credited before cards": {'refunds]).sort_values("time")': "refunds])"},
        "reused number sent to its last holder": {'[quotes["since"] <= quotes["time"]]': ""},
        "account transfers ignored": {"cleared(account, time, left)": "[]"},
        "refunds taken off at the end": {"card, refunds]": 'card, refunds.assign(time="9")]'},
    },
    "fees": {
        "NA read as missing": {'= load("merchants.csv")': '= pd.read_csv("merchants.csv")'},
        "two decimals assumed": {"10 ** int(places)": "100"},
        "wrong precedence": {
            "    wild = ": '    first = "sale, the one listed first" in book\n'
            "    return rules[::-1] if first else rules\n    wild = "
        },
        "wrong day's rate": {
            '"earliest rate" in book, "strictly before" in book': 'False, "on or before" in book'
        },
        "rounded at the wrong step": {'each credit" in book': 'each credit" not in book'},
        "UTC used for local time": {'tx["minutes"].astype(int)': "0"},
        "effective dates ignored": {'if "until" in pairs': "if False"},
        "last day misjudged": {'"through its" in book': '"through its" not in book'},
        "tiers ignored": {"in tables[1].itertuples": "in tables[1][:1].itertuples"},
        "amendments ignored": {"\ntables = []": "\namendments = []\ntables = []"},
        "group volume ignored": {'"group" if "whole group" in book else "merchant"': '"merchant"'},
        "refunds ignored": {"pd.concat([sales, refunds])": "sales"},
        "corrections put in the month corrected": {"if issued <= month": ""},
        "allowance ignored": {".mask(nth < free, 0)": ""},
    },
}


def careless(family: str, slip: str) -> str:
    """The source of the solution with this slip in it."""
    source = solution(family)
    for old, new in SLIPS[family][slip].items():
        if old not in source:
            raise LookupError(f"the {family} solution has no {old!r} for the slip {slip!r} to edit")
        source = source.replace(old, new)
    return source


def slips_caught_by(task: PandasAgenticData) -> list[str]:
    """An easy task catches all its family's slips, and a hard one those it has traps for."""
    return list(task.traps or SLIPS[task.family])
