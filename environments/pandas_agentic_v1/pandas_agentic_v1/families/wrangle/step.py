"""What a kind of step is."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar, Self

from pandas_agentic_v1.families.wrangle.draft import Draft
from pandas_agentic_v1.families.wrangle.table import Inputs, Rows
from pandas_agentic_v1.families.wrangle.wording import Sentence

# Slips that more than one kind of step has.
FILE_ORDER = "file order for time order"
GAP_AS_ZERO = "missing counted as 0"
MEAN_FOR_SUM = "mean for sum"
NULL_KEYS = "missing keys matched"


class Step(ABC):
    """A frozen dataclass of settings that JSON can hold. In `apply` and `pandas`, "" is no slip."""

    READS: ClassVar[tuple[str, ...]] = ()
    """The settings that name the columns that it looks at. Each holds a name, a list or None."""
    WRITES: ClassVar[tuple[str, ...]] = ()
    """The same for those that it makes or changes, which a later step or the result must use."""
    SLIPS: ClassVar[tuple[str, ...]] = ()
    SKIPPED: ClassVar[str | None] = None
    """The slip of leaving the step out. A step without one makes a column that is needed later."""
    PLAIN: ClassVar[bool] = False
    """Whether the bottom rungs have it."""
    FOLLOWERS: ClassVar[int] = 15
    """The most steps that may come after it."""
    FIRST_ONLY: ClassVar[bool] = False
    WEIGHT: ClassVar[float] = 1

    @classmethod
    @abstractmethod
    def draw(cls, at: Draft) -> Self:
        """Settings that fit the table, with the rows that its slips need planted. Or `Unfit`."""

    @abstractmethod
    def words(self, at: Draft) -> Iterator[Sentence]:
        """The request for it, given the table before it."""

    @abstractmethod
    def apply(self, rows: Rows, inputs: Inputs, slip: str) -> Rows:
        """Its meaning. After an earlier slip, any value but a time may be missing."""

    @abstractmethod
    def pandas(self, slip: str) -> str:
        """Source that does it to `df`, leaving the rows in the order that `apply` does."""

    @property
    def reads(self) -> set[str]:
        return self._columns(self.READS)

    @property
    def writes(self) -> set[str]:
        return self._columns(self.WRITES)

    def _columns(self, settings: tuple[str, ...]) -> set[str]:
        values = filter(None, (getattr(self, setting) for setting in settings))
        return {name for value in values for name in ([value] if isinstance(value, str) else value)}

    def slips(self) -> Sequence[str]:
        """Those that these settings allow."""
        return self.SLIPS

    def run(self, rows: Rows, inputs: Inputs, slip: str = "") -> Rows:
        return rows if slip == self.SKIPPED else self.apply(rows, inputs, slip)
