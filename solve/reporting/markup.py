"""HTML and SVG as a tree. Its writer escapes all text, so that users' text stays text."""

from xml.etree.ElementTree import Element


def tag(name: str, /, *children: Element | str, **attributes: object) -> Element:
    """`class_` and `aria_label` stand for `class` and `aria-label`."""
    element = Element(name, {key.strip("_").replace("_", "-"): _text(value) for key, value in attributes.items()})
    for child in children:
        if not isinstance(child, str):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + child
        else:
            element.text = (element.text or "") + child
    return element


def _text(value: object) -> str:
    return f"{value:.1f}" if isinstance(value, float) else str(value)
