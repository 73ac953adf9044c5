"""The algorithms' names, and the sizes beyond which they could not finish."""

DEFAULT = "certified"
EXACT_LIMITS = {
    "hoffman-karp": (20_000, 3000),
    "random-subset": (20_000, 3000),
    "bland": (5000, 1000),
    "gimbert-horn": (5000, 9),
    "order-improvement": (20_000, 3000),
    "order-pivot": (5000, 150),
}
"""Those that work in fractions throughout, with the most nodes and the most items that each takes."""
ALGORITHMS = (DEFAULT, "value-iteration", *EXACT_LIMITS, "linear-program")
MAX_LP_NODES = 200_000


class GaveUpError(Exception):
    """The algorithm cannot finish this game. The message says why."""
