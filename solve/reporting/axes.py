"""The frame of a chart: its scales, ticks and labels."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from solve.reporting.markup import tag
from solve.reporting.runs import Numbers

WIDTH, HEIGHT = 440, 300
LEFT, RIGHT, TOP, BOTTOM = 58, 420, 12, 256
_MOST_TICKS = 7


@dataclass(frozen=True)
class Scale:
    label: str
    low: float
    high: float
    is_logarithmic: bool = False
    is_whole: bool = False

    @classmethod
    def of_powers(cls, label: str, series: Sequence[Numbers]) -> Scale:
        """Logarithmic, between powers of ten. A zero stands at its low end."""
        positive = [values for values in (each[each > 0] for each in series) if len(values)] or [np.ones(1)]
        low = math.floor(math.log10(max(min(each.min() for each in positive), 1e-30)))
        high = max(math.ceil(math.log10(max(each.max() for each in positive))), low + 1)
        return cls(label, 10.0**low, 10.0**high, is_logarithmic=True)

    def fractions(self, values: Any) -> Numbers:
        """From 0 at its low end to 1 at its high one."""
        ends = np.array([self.low, self.high], float)
        low, high, inside = map(np.log if self.is_logarithmic else np.asarray, (*ends, np.clip(values, *ends)))
        return np.asarray((inside - low) / (high - low))

    def ticks(self) -> list[float]:
        if self.is_logarithmic:
            low, high = round(math.log10(self.low)), round(math.log10(self.high))
            return [10.0**power for power in range(low, high + 1, -(-(high - low + 1) // _MOST_TICKS))]
        least = max((self.high - self.low) / _MOST_TICKS, self.is_whole)
        step = next(
            each for factor in (1, 2, 5, 10) if (each := factor * 10.0 ** math.floor(math.log10(least))) >= least
        )
        return [step * number for number in range(math.ceil(self.low / step), math.floor(self.high / step) + 1)]


def across(fractions: Any) -> Any:
    return LEFT + (RIGHT - LEFT) * fractions


def up(fractions: Any) -> Any:
    return BOTTOM - (BOTTOM - TOP) * fractions


def _tick_label(value: float) -> str:
    size, suffix = next(
        (each for each in ((1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k")) if value >= each[0]), (1, "")
    )
    return f"{value / size:.6g}{suffix}"


def chart(title: str, x: Scale, y: Scale, marks: Sequence[Element]) -> Element:
    parts = []
    for value in x.ticks():
        at = float(across(x.fractions(value)))
        parts += [tag("path", d=f"M{at:.1f} {TOP}V{BOTTOM}", class_="rule")]
        parts += [tag("text", _tick_label(value), x=at, y=BOTTOM + 16, text_anchor="middle")]
    for value in y.ticks():
        at = float(up(y.fractions(value)))
        parts += [tag("path", d=f"M{LEFT} {at:.1f}H{RIGHT}", class_="rule")]
        parts += [tag("text", _tick_label(value), x=LEFT - 6, y=at + 4, text_anchor="end")]
    parts += [
        tag("text", x.label, x=across(0.5), y=HEIGHT - 8, text_anchor="middle"),
        tag("text", y.label, x=-up(0.5), y=12, transform="rotate(-90)", text_anchor="middle"),
    ]
    picture = tag("svg", *parts, *marks, viewBox=f"0 0 {WIDTH} {HEIGHT}", role="img", aria_label=title)
    return tag("figure", tag("figcaption", title), picture)
