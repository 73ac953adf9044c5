"""Probabilities and payoffs, read exactly."""

import functools
import math
import re
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from pdbgen.errors import InputError

MAX_PAYOFF = 10**100
MAX_CHARACTERS = 1_000_000
_DECIMAL = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]{1,4})?"
_NUMBER = re.compile(rf"\s*({_DECIMAL})\s*(?:/\s*({_DECIMAL})\s*)?")
_COARSEST_ROUNDING, _FINEST_ROUNDING = 5, 15
"""In decimal places. A float holds no more than the second, however many it prints."""


def rational(value: Any, what: str) -> Fraction:
    """A float stands for the decimal that it prints as."""
    match = _NUMBER.fullmatch(text) if len(text := str(value)) <= MAX_CHARACTERS else None
    if match is None or not (denominator := Decimal(match[2] or 1)):
        raise InputError(f"{what} is a number or a fraction such as 1/3, not {value!r:.80}")
    return Fraction(Decimal(match[1])) / Fraction(denominator)


@functools.lru_cache(1 << 8)
def payoff_of(value: str) -> Fraction:
    payoff = rational(value, "a sink's value")
    if not 0 <= payoff <= MAX_PAYOFF:
        raise InputError(
            f"the sink's value {value!s:.80} is " + ("negative" if payoff < 0 else "over 1e100, the limit")
        )
    return payoff


@functools.lru_cache(1 << 16)
def weights_of(probabilities: Sequence[str]) -> tuple[int, ...]:
    """Coprime integers in the same proportion. A sum that is off only by the rounding of decimals is accepted."""
    chances = [rational(each, "a probability") for each in probabilities]
    if (least := min(chances)) < 0:
        raise InputError(f"the probability {probabilities[chances.index(least)]:.80} is negative")
    total, slack = sum(chances, Fraction(0)), sum(map(_rounding_of, probabilities), Fraction(0))
    if not total or not -slack <= total - 1 <= slack:
        is_short = max(total.numerator, total.denominator) < 10**9
        shown = total if is_short else f"about {Decimal(total.numerator) / total.denominator:.18g}"
        raise InputError(f"its probabilities add up to {shown}, not 1")
    common = math.lcm(*(chance.denominator for chance in chances))
    weights = [int(chance * common) for chance in chances]
    divisor = math.gcd(*weights)
    return tuple(weight // divisor for weight in weights)


def _rounding_of(probability: str) -> Fraction:
    """Half a unit in the last place, for a decimal long enough to have been rounded."""
    places = 0 if "/" in probability else -int(Decimal(probability).as_tuple().exponent)
    return Fraction(places >= _COARSEST_ROUNDING, 2 * 10 ** min(max(places, 0), _FINEST_ROUNDING))
