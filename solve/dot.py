"""Writes Graphviz's language, so that users' text stays text."""

from collections.abc import Iterable

_ESCAPES = {**dict.fromkeys(range(32), " "), ord("\n"): "\\n", ord("\\"): "\\\\", ord('"'): '\\"', ord("&"): "&amp;"}


def quoted(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'


def digraph(name: str, statements: Iterable[str]) -> str:
    body = "".join(f"  {statement};\n" for statement in (f"label={quoted(name)}", *statements))
    return f"digraph {quoted(name)} {{\n{body}}}\n"
