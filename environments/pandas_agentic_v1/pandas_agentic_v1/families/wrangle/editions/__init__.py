"""The editions. A released one is frozen: the same settings draw the same files, keys and plans."""

from pandas_agentic_v1.families.wrangle.editions import first, second

EDITIONS = {edition.number: edition for edition in (first.EDITION, second.EDITION)}
