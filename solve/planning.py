"""Orders a batch's instances by their predicted work, and predicts the time that is left.

Once instances prove slow enough to matter, each gets a short trial. A line through the finished ones' logarithmic
times, against how far their trials came and how fast those grew, then predicts the others. It starts from slopes that
fit sliding tiles, and the batch's own results soon outweigh those.
"""

import heapq
import math
import time
from collections import Counter, deque
from collections.abc import Sequence
from typing import Any

import numpy as np

from solve.feed import Numbered
from solve.portfolio import Chosen
from solve.results import Result
from solve.trials import Trial

LEAST_MEAN_SECONDS, LEAST_TOTAL_SECONDS = 0.03, 0.25
TRIAL_SHARE, MOST_SHARE, MOST_TRIAL_SECONDS = 0.005, 0.015, 0.05
"""Of an instance's mean time: what a trial is given, and what trials may take as they overrun."""
BLOCK, LOOK_AHEAD = 64, 4096
"""The longest of each block of positions starts first. So results keep coming, and the finished ones are typical."""
_EARLY_SHARE = 0.15
"""Of the time so far, for the trials of instances that are not yet due."""
_PRIOR_SLOPES, _PRIOR_WEIGHT = (0.5, -1.0), 5.0
_FREAK_FACTOR = 3
"""Times have a heavy tail. The longest so far counts towards the pace as at most so many of the next longest."""
_MOST_LESSONS, _REFRESH_SECONDS = 4096, 0.25


def _features(trial: Trial) -> tuple[float, float]:
    return trial.reach / trial.step, math.log(trial.growth)


class Planner:
    def __init__(self) -> None:
        self.trial_seconds = 0.0
        """0 until it is first needed. It never changes after that, so that trials compare."""
        self._finished, self._seconds, self._workers = 0, 0.0, 1
        self._began, self._left = math.inf, (-math.inf, 0.0)
        self._two_longest = [0.0, 0.0]
        self._trials: dict[int, Trial] = {}
        """This and the next two are by position, for instances that are not finished."""
        self._started: dict[int, float] = {}
        self._on_trial: set[int] = set()
        """Another worker may finish one of them before its trial is back."""
        self._tried_up_to, self._tried, self._tried_unsolved, self.trials_took = -1, 0, 0, 0.0
        self._can_try = True
        self._lessons: deque[tuple[float, float, float]] = deque(maxlen=_MOST_LESSONS)
        self._slopes = np.array(_PRIOR_SLOPES)
        self._rivals: Counter[str] = Counter()
        self._saved = 0.0

    @property
    def look_ahead(self) -> int:
        return LOOK_AHEAD if self._is_worthwhile() else 0

    def _is_worthwhile(self) -> bool:
        mean = self._seconds / max(self._finished, 1)
        is_slow = mean >= LEAST_MEAN_SECONDS and self._seconds >= LEAST_TOTAL_SECONDS
        # The overrun of one trial tells little, and those that solve their instance show that it was not slow.
        return self._can_try and is_slow and self.trials_took <= MOST_SHARE * mean * max(self._tried_unsolved, 1)

    def next_to_try(self, waiting: Sequence[Numbered], last_read: int) -> list[Numbered]:
        """`waiting` is a heap."""
        if last_read <= self._tried_up_to or not self._is_worthwhile():
            return []
        is_due = self._tried_up_to < waiting[0][0] // BLOCK * BLOCK + BLOCK - 1
        if not is_due and (self.trials_took > _EARLY_SHARE * self._seconds or last_read < self._tried_up_to + BLOCK):
            return []
        self.trial_seconds = self.trial_seconds or min(TRIAL_SHARE * self._seconds / self._finished, MOST_TRIAL_SECONDS)
        count = max(min(4 + self._tried, BLOCK, round(0.1 / self.trial_seconds)), 1)
        group = heapq.nsmallest(count, (item for item in waiting if item[0] > self._tried_up_to))
        self._tried_up_to = group[-1][0] if group else last_read
        self._on_trial.update(position for position, _ in group)
        return group

    def take_trials(self, group: Sequence[Numbered], outcome: tuple[Sequence[Trial], float] | None) -> None:
        """With the seconds that they took; or None from a solver that makes none."""
        if outcome is None:
            self._can_try = False
            return
        for (position, _), trial in zip(group, outcome[0], strict=True):
            if position in self._on_trial:
                self._on_trial.remove(position)
                self._trials[position] = trial
        self._tried, self.trials_took = self._tried + len(group), self.trials_took + outcome[1]
        self._tried_unsolved += sum(trial.cost is None for trial in outcome[0])

    def take(self, waiting: list[Numbered], size: int) -> tuple[list[Numbered], list[tuple[str, Any]]]:
        """Takes the next instances off the heap. Returns them, and the ids and problems for a solver."""
        self._began, block = min(self._began, time.monotonic()), waiting[0][0] // BLOCK
        group = [heapq.heappop(waiting) for _ in range(size)]
        if not self._trials:
            return group, [(instance.id, instance.problem) for _, instance in group]
        while waiting and waiting[0][0] // BLOCK == block:
            group.append(heapq.heappop(waiting))
        group.sort(key=lambda item: (item[0] // BLOCK, -self._difficulty(item[0])))
        for item in group[size:]:
            heapq.heappush(waiting, item)
        self._started[group[0][0]], problems = time.monotonic(), []
        for position, instance in group[:size]:
            rival = self._trials[position].rival if position in self._trials else None
            problems.append((instance.id, instance.problem if rival is None else Chosen(rival, instance.problem)))
        return group[:size], problems

    def _difficulty(self, position: int) -> float:
        """One whose trial is still on the way comes after the others, and one that its trial solved comes last."""
        if (trial := self._trials.get(position)) is None:
            return -1e9
        return float(self._slopes @ _features(trial)) if trial.cost is None else -math.inf

    def finish(self, finished: Sequence[tuple[int, Result]], workers: int) -> None:
        self._finished, self._workers = self._finished + len(finished), max(workers, 1)
        times = [result.seconds for _, result in finished]
        self._seconds, self._two_longest = self._seconds + sum(times), sorted([*self._two_longest, *times])[-2:]
        for position, result in finished if self._trials or self._on_trial else ():
            self._on_trial.discard(position)
            self._started.pop(position, None)
            if (trial := self._trials.pop(position, None)) is not None and trial.cost is None:
                self._lessons.append((*_features(trial), math.log(max(result.seconds, trial.seconds))))
                if trial.rival is not None:
                    self._rivals[trial.rival] += 1
                    self._saved += result.seconds * (trial.gain - 1)

    def seconds_left(self, instances: int) -> float | None:
        """For so many unfinished instances."""
        if not self._finished or not instances:
            return None
        now = time.monotonic()
        if len(self._lessons) < 4:
            second, longest = self._two_longest
            freak = max(longest - _FREAK_FACTOR * second, 0) if second else 0
            elapsed = now - self._began
            return elapsed * (1 - freak / (self._seconds or 1)) / self._finished * instances
        if now > self._left[0] + _REFRESH_SECONDS:
            self._left = now, self._work_left(instances, now) / self._workers
        return max(self._left[1] - (now - self._left[0]), 0)

    def _work_left(self, instances: int, now: float) -> float:
        lessons = np.array(self._lessons)
        centre, prior = lessons.mean(axis=0), np.array(_PRIOR_SLOPES)
        features, logs = lessons[:, :2] - centre[:2], lessons[:, 2] - centre[2]
        normal = features.T @ features + _PRIOR_WEIGHT * np.eye(2)
        self._slopes = np.linalg.solve(normal, features.T @ logs + _PRIOR_WEIGHT * prior)
        scale = np.exp(lessons[:, 2] - features @ self._slopes).mean()  # of the mean time, and not of the median
        hard = {position: _features(trial) for position, trial in self._trials.items() if trial.cost is None}
        # Far outside the lessons the line means little.
        known = (np.array([*hard.values()]).reshape(-1, 2) - centre[:2]) @ self._slopes
        lesson_values = features @ self._slopes
        work = dict(zip(hard, (scale * np.exp(known.clip(max=lesson_values.max() + 1))).tolist(), strict=True))
        mean = (self._seconds + sum(work.values())) / (self._finished + len(self._trials))
        for position, began in self._started.items():
            if position in work:  # one that has outlasted its prediction goes on for about as long again
                work[position] = max(work[position], now - began)
        return sum(work.values()) + mean * max(instances - len(self._trials), 0)

    def saving(self) -> str | None:
        """What choosing a heuristic for each instance has gained, for people."""
        if not self._rivals:
            return None
        uses = " and ".join(f"{name} for {count:,}" for name, count in self._rivals.most_common())
        return (
            f"heuristic auto switched to {uses} of {self._finished:,} instances; "
            f"by their trials that saved {self._saved:.3g} s, or {self._saved / (self._saved + self._seconds):.0%}"
        )
