"""Storm's DRN files, for Markov chains and MDPs. Rewards are ignored."""

import re
from array import array
from collections import defaultdict
from itertools import count

import numpy as np

from pdbgen.errors import InputError
from solve.games.files.models import Model

_REWARDS_AND_VALUATIONS = re.compile(r"\[[^\]]*\]|\{[^}]*\}|//.*")


def read_drn(text: str) -> Model:
    header, *bodies = re.split(r"^[ \t]*@model\b", text, maxsplit=1, flags=re.MULTILINE | re.IGNORECASE)
    stated = {
        name.lower(): value for name, value in re.findall(r"@(type|nr_states|nr_choices)[:\s]+(\w{1,18})", header, re.I)
    }
    if not bodies or not stated.get("nr_states", "").isdecimal():
        raise InputError("a DRN file needs @nr_states and @model")
    if (kind := stated.get("type", "").upper()) not in ("DTMC", "MDP"):
        raise InputError(f"its @type is {kind or 'missing'}, and only DTMC and MDP can be read")
    rows, probabilities = array("q"), defaultdict[str, int](count().__next__)
    labels, state, action, actions = defaultdict[str, list[int]](list), -1, -1, 0
    for number, line in enumerate(bodies[0].split("\n"), header.count("\n") + 1):
        words = line.split()
        try:
            if len(words) == 3 and words[1] == ":" and action >= 0:
                rows.extend((state, 0, action, int(words[0]), probabilities[words[2]]))
            elif not words or words[0].startswith(("//", "#", "[")):
                continue
            elif words[0].lower() == "action" and state >= 0 and (kind == "MDP" or action < 0):
                action, actions = action + 1, actions + 1
            elif words[0].lower() == "state" and int(words[1]) == state + 1:
                state, action = state + 1, -1
                for label in re.findall(r'"[^"]*"|\S+', _REWARDS_AND_VALUATIONS.sub("", line))[2:] if words[2:] else []:
                    labels[label.strip('"')].append(state)
            elif action >= 0:
                target, probability = line.split(":")
                rows.extend((state, 0, action, int(target), probabilities[probability.strip()]))
            else:
                raise ValueError
        except ValueError, IndexError, OverflowError:
            expected = f"`state {state + 1}`, an action or `target : probability`"
            raise InputError(f"line {number} should be {expected}, but is {line.strip()!r:.80}") from None
    for name, found in (("nr_states", state + 1), ("nr_choices", actions)):
        if stated.get(name, str(found)) != str(found):
            raise InputError(f"@{name} is {stated[name]}, but it has {found}")
    return Model(state + 1, np.frombuffer(rows, np.int64).reshape(-1, 5), list(probabilities), labels, kind == "MDP")
