"""Times PAYNT, at its default settings, on one game with sinks of 0 and 1. Run it with a Python that has PAYNT."""

import json
import sys
import time
from fractions import Fraction
from pathlib import Path

import payntbind
import stormpy
from paynt.specification.property import Property


def model_of(nodes: list[dict]) -> object:
    builder, row = stormpy.datastructures.SparseMatrixBuilder(0, 0, 0, False, True), 0
    labeling = stormpy.models.StateLabeling(len(nodes))
    for label in ("init", "goal"):
        labeling.add_label(label)
    labeling.add_label_to_state("init", 0)
    for number, node in enumerate(nodes):
        if node.get("value") == "1":
            labeling.add_label_to_state("goal", number)
        actions = [{target: 1.0} for target in node["to"] or [number]]
        if node["kind"] == "random":
            actions = [dict.fromkeys(node["to"], 0.0)]
            for target, chance in zip(node["to"], node["p"], strict=True):
                actions[0][target] += float(Fraction(chance))
        builder.new_row_group(row)
        for action in actions:
            for target in sorted(action):
                builder.add_next_value(row, target, action[target])
            row += 1
    components = stormpy.models.SparseModelComponents(transition_matrix=builder.build(), state_labeling=labeling)
    components.state_player_indications = [int(node["kind"] == "min") for node in nodes]
    return stormpy.models.SparseSmg(components)


def main() -> None:
    nodes = json.loads(Path(sys.argv[1]).read_text())["nodes"]
    model, formula = model_of(nodes), stormpy.parse_properties('<<0>> Pmax=? [F "goal"]')[0].get_raw_formula()
    Property.initialize()
    began = time.perf_counter()
    result = payntbind.synthesis.model_check_smg(model, formula, env=Property.environment)
    seconds = time.perf_counter() - began
    print(json.dumps({"seconds": seconds, "values": [result.get_value(node) for node in range(len(nodes))]}))


if __name__ == "__main__":
    main()
