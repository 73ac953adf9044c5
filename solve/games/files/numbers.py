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
_COARSEST_ROUNDING, _FINEST_ROUNDING = 6, 15
"""In decimal places: the first is what model checkers print, and the second what a float holds."""


def rational(value: Any, what: str) -> Fraction:
    """A float stands for the decimal that it prints as."""
    match = _NUMBER.fullmatch(text) if len(text := str(value)) <= MAX_CHARACTERS else None
    if match is None or not (denominator := Decimal(match[2] or 1)):
        raise InputError(f"{what} is a number or a fraction such as 1/3, not {value!r:.80}")
    return Fraction(Decimal(match[1])) / Fraction(denominator)


def payoff_of(value: Any) -> Fraction:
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
    if (total := sum(chances, Fraction(0))) != 1:
        places = max((-int(Decimal(each).as_tuple().exponent) for each in probabilities if "/" not in each), default=0)
        slack = Fraction(len(chances), 10 ** min(max(places, _COARSEST_ROUNDING), _FINEST_ROUNDING))
        if places <= 0 or not -slack <= total - 1 <= slack or not total:
            shown = total if total.denominator < 10**9 else f"about {Decimal(total.numerator) / total.denominator:.18g}"
            raise InputError(f"its probabilities add up to {shown}, not 1")
    common = math.lcm(*(chance.denominator for chance in chances))
    weights = [int(chance * common) for chance in chances]
    divisor = math.gcd(*weights)
    return tuple(weight // divisor for weight in weights)
