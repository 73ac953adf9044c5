"""The table of the kinds of instance."""

import re
from importlib import import_module

from pdbgen.errors import unknown_name
from solve.kind import Kind, Options

# The names that users see, a pattern for them, and the module whose `open_kind` makes the kind.
_KINDS = [
    (("8-puzzle", "15-puzzle", "24-puzzle", "tiles:WxH"), r"(8|15|24)-puzzle|tiles:.*", "solve.tiles.kind"),
]


def open_kind(name: str, options: Options) -> Kind:
    for _, pattern, module in _KINDS:
        if re.fullmatch(pattern, name.strip().lower()):
            kind: Kind = import_module(module).open_kind(name, options)
            return kind
    raise unknown_name("kind", name, [known for names, _, _ in _KINDS for known in names])
