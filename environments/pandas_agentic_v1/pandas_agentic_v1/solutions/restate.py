from itertools import product

import numpy as np
import pandas as pd

MONEY = ["amount", "shipping", "discount"]

orders = pd.read_csv("orders.csv")
catalogue = pd.read_csv("catalogue.csv", index_col="sku")
controls = pd.read_csv("controls.csv")
for table, columns in [(orders, MONEY), (catalogue, ["min_price", "max_price"]), (controls, "net")]:
    table[columns] = (table[columns] * 100).round().astype("int64")

# One row for each line under each combination of repairs.
FAULTS = ["cents", "dates", "sign", "columns"]
repairs = pd.DataFrame(product([False, True], repeat=4), columns=FAULTS).reset_index(names="repair")
tried = orders.reset_index(names="position").merge(repairs, how="cross").join(catalogue, on="sku")


def repaired(lines: pd.DataFrame) -> pd.DataFrame:
    lines = lines.copy()
    lines.loc[lines["cents"], MONEY] //= 100
    swapped = lines["date"].str.replace(r"-(\d\d)-(\d\d)", r"-\2-\1", regex=True)
    lines["date"] = lines["date"].mask(lines["dates"], swapped)
    lines.loc[lines["sign"] & (lines["kind"] == "refund"), "amount"] *= -1
    crossed = lines.loc[lines["columns"], ["discount", "shipping"]].to_numpy()
    lines.loc[lines["columns"], ["shipping", "discount"]] = crossed
    return lines


fixed = repaired(tried)
fixed["control"] = -1
for number, (system, first, last, _) in enumerate(controls.itertuples(index=False)):
    ours = (fixed["system"] == system) | (system == "all")
    fixed.loc[ours & fixed["date"].between(first, last), "control"] = number
fixed["fits"] = (
    (fixed["control"] >= 0)
    & (fixed["date"].str[5:7] <= "12")
    & (~tried["cents"] | (tried[MONEY] % 100 == 0).all(axis=1))
    & (fixed["amount"].abs() / fixed["quantity"]).between(fixed["min_price"], fixed["max_price"])
    & ((fixed["ships"] == "yes") | (fixed["shipping"] == 0))
)

# Random weights fold all the controls into one number, modulo 2**64.
weights = np.random.default_rng(0).integers(2**62, size=len(controls))
net = fixed["amount"] + fixed["shipping"] - fixed["discount"]
fixed["weight"] = net * weights[fixed["control"]]
options = fixed.groupby(["batch", "repair"]).agg(fits=("fits", "all"), weight=("weight", "sum"))
options = options[options["fits"]].reset_index().drop_duplicates(["batch", "weight"])

labels = orders["system"] + orders["sku"] + orders["kind"] + orders["quantity"].astype(str)
shapes = labels.groupby(orders["batch"], sort=False).agg("|".join)
twins = shapes.index[shapes.duplicated()]
dropped = pd.DataFrame({"batch": twins, "repair": -1, "weight": 0})
groups = [group for _, group in pd.concat([options, dropped]).groupby("batch")]

halves: list[list[pd.DataFrame]] = [[], []]
sums = [np.zeros(1, "int64"), np.zeros(1, "int64")]
for group in sorted(groups, key=len, reverse=True):
    side = int(len(sums[1]) < len(sums[0]))
    halves[side].append(group)
    sums[side] = np.add.outer(sums[side], group["weight"].to_numpy()).ravel()
target = controls["net"].to_numpy() @ weights
_, left, right = np.intersect1d(sums[0], target - sums[1], return_indices=True)
chosen = pd.concat(
    group.iloc[[pick]]
    for half, index in zip(halves, (left[0], right[0]), strict=True)
    for group, pick in zip(half, np.unravel_index(index, [len(g) for g in half]), strict=True)
)

lines = tried.merge(chosen[["batch", "repair"]])
result = repaired(lines).sort_values("position")[orders.columns]
result[MONEY] = result[MONEY] / 100
result.to_csv("restated.csv", index=False)
