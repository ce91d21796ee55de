"""The ways to misread a rulebook. The generator makes sure that each one changes the bills."""

from pandas_agentic_v1.families.fees.billing import bill
from pandas_agentic_v1.families.fees.records import Records
from pandas_agentic_v1.families.fees.rulebook import ANY, Amendment, Rulebook


def misreadings(book: Rulebook, records: Records) -> dict[str, tuple[Rulebook, Records]]:
    """For each trap that this task has, the task as a solver who falls into it sees it."""
    policy = book.policy

    def assuming(**variants: str) -> tuple[Rulebook, Records]:
        return book._replace(policy=policy | variants), records

    no_na = {
        name: merchant._replace(region="") if merchant.region == "NA" else merchant
        for name, merchant in records.merchants.items()
    }
    two_decimals = dict.fromkeys(records.decimals, 2)
    traps = {
        "NA read as missing": (book, records._replace(merchants=no_na)),
        "two decimals assumed": (book, records._replace(decimals=two_decimals)),
        "wrong precedence": assuming(
            precedence="last" if policy["precedence"] == "first" else "first"
        ),
        "wrong day's rate": assuming(rate="previous" if policy["rate"] == "latest" else "latest"),
        "rounded at the wrong step": assuming(
            rounding="total" if policy["rounding"] == "each" else "each"
        ),
    }
    if book.tiers:
        utc = {zone: [(changes[0][0], 0)] for zone, changes in records.offsets.items()}
        undated = [rule._replace(start=ANY, until=ANY) for rule in book.rules]
        traps |= {
            "UTC used for local time": (book, records._replace(offsets=utc)),
            "effective dates ignored": (book._replace(rules=undated), records),
            "last day misjudged": assuming(
                until="exclusive" if policy["until"] == "inclusive" else "inclusive"
            ),
            "tiers ignored": (book._replace(tiers={next(iter(book.tiers)): 0}), records),
            "amendments ignored": (book._replace(amendments=[]), records),
        }
    if policy.get("pooling") == "group":
        traps["group volume ignored"] = assuming(pooling="alone")
    if policy.get("refund", "free") != "free":
        traps["refunds ignored"] = assuming(refund="free")
    if "allowance" in policy:
        traps["allowance ignored"] = assuming(allowance="")
    return traps


def live_amendments(book: Rulebook, records: Records) -> Rulebook:
    """`book` with only the amendments that change a bill, numbered in order."""
    bills, kept = bill(book, records), book.amendments
    while idle := next(
        (a for a in kept if bill(book._replace(amendments=_without(kept, a)), records) == bills),
        None,
    ):
        kept = _without(kept, idle)
    names = {amendment.name: f"A{number}" for number, amendment in enumerate(kept, start=1)}
    return book._replace(
        amendments=[
            a._replace(name=names[a.name], target=names.get(a.target, a.target)) for a in kept
        ]
    )


def _without(amendments: list[Amendment], gone: Amendment) -> list[Amendment]:
    return [a for a in amendments if a != gone and a.target != gone.name]
