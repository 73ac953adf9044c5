"""A solved game as text and as DOT."""

from fractions import Fraction

from solve.dot import digraph, quoted
from solve.games.game import KIND_NAMES, RANDOM, Game
from solve.games.results import GameResult

_SHAPES = ("triangle", "invtriangle", "circle", "box")


def game_text(game: Game, result: GameResult) -> str:
    move = "takes action" if game.states is not None else "moves to"
    rows = enumerate(zip(game.kinds.tolist(), result.values or [], result.solution, strict=False), game.first_name)
    return "\n".join(
        f"{node:>6}  {KIND_NAMES[kind]:<6}  {value}" + ("" if choice is None else f"  {move} {choice}")
        for node, (kind, value, choice) in rows
    )


def game_dot(game: Game, result: GameResult) -> str:
    """MAX's nodes point up and MIN's down. The strategies' arcs are bold, and the start has a double border."""
    statements, offsets, values = [], game.choice_offsets().tolist(), result.values or []
    for node, kind in enumerate(game.kinds.tolist()):
        if node < game.shown:
            value = values[node] if isinstance(values[node], str) else f"{values[node]:.6g}"
            label = quoted(f"{node + game.first_name}\n{value}")
            statements.append(
                f"{node} [shape={_SHAPES[kind]}, label={label}{', peripheries=2' * (node == game.start)}]"
            )
        else:
            statements.append(f"{node} [shape=point]")
        arcs = slice(*game.first_arcs[node : node + 2])
        total = sum(weights := game.weights[arcs].tolist())
        for target, weight in zip(game.targets[arcs].tolist(), weights, strict=True):
            if kind == RANDOM:
                style = f"label={quoted(str(Fraction(weight, total)))}"
            else:
                style = (
                    "penwidth=3" if target - offsets[node] == result.solution[node] else "style=dashed, color=gray50"
                )
            statements.append(f"{node} -> {target} [{style}]")
    return digraph(result.id, statements)
