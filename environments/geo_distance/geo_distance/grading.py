"""From a reply to a verdict."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from geo_distance.answer import NoAnswer, find_km
from geo_distance.scoring import accuracy

Reply = str | Sequence[Mapping[str, Any]] | None


class Verdict(NamedTuple):
    reward: float
    guess_km: float | None
    reason: str


def grade(
    reply: str,
    distance_km: float,
    full_credit_err: float,
    zero_credit_err: float,
    finished: bool = True,
    reasoning: str = "",
) -> Verdict:
    try:
        guess = find_km(reply, finished, reasoning)
    except NoAnswer as why:
        return Verdict(0.0, None, str(why))
    reward = accuracy(guess, distance_km, full_credit_err, zero_credit_err)
    return Verdict(reward, guess, f"answered {guess:.10g} km, expected {distance_km:.10g}")


def score(row: Mapping[str, Any], reply: Reply, finished: bool = True) -> float:
    """The reward for `reply`, against a row of a `tasks` dataset.

    A chat is read by its last assistant message, and `None` scores 0. Pass `finished=False` for a
    reply that hit its token limit: it then counts only with a box.
    """
    full, zero = row["scoring"]["full_credit_err"], row["scoring"]["zero_credit_err"]
    return grade(_text(reply), float(row["key"]), full, zero, finished).reward


def _text(reply: Reply) -> str:
    if reply is None or isinstance(reply, str):
        return reply or ""
    said = [message.get("content") for message in reply if message["role"] == "assistant"]
    content = said[-1] if said else None
    if isinstance(content, list):
        return "".join(part["text"] for part in content if part["type"] == "text")
    return content or ""
