"""SVG elements. Text and attribute values are escaped, so users' names stay text."""

from markupsafe import Markup


def element(name: str, /, *children: str, **attributes: str | float | None) -> Markup:
    """`class_` is written as `class`, and `text_anchor` as `text-anchor`."""
    written = Markup().join(
        Markup(' {}="{}"').format(key.rstrip("_").replace("_", "-"), _short(value))
        for key, value in attributes.items()
        if value is not None
    )
    return Markup("<{0}{1}>{2}</{0}>").format(name, written, Markup().join(children))


def picture(width: int, height: int, description: str | None, *children: str, kind: str) -> Markup:
    """With no description, screen readers skip it: the figures beside it say the same."""
    size = {"viewBox": f"0 0 {width} {height}", "width": str(width), "height": str(height)}
    read = {"role": "img", "aria_label": description} if description else {"aria_hidden": "true"}
    return element("svg", *children, class_=kind, **size, **read)


def text(words: str, x: float, y: float, kind: str = "", anchor: str = "middle") -> Markup:
    return element("text", words, x=x, y=y, class_=kind or None, text_anchor=anchor)


def line(x1: float, y1: float, x2: float, y2: float, kind: str) -> Markup:
    return element("line", x1=x1, y1=y1, x2=x2, y2=y2, class_=kind)


def truncated(words: str, most: int) -> str:
    """SVG text neither wraps nor ends in an ellipsis by itself."""
    return words if len(words) <= most else words[: most - 1].rstrip() + "…"


def _short(value: str | float) -> str:
    return value if isinstance(value, str) else f"{round(value, 1):g}"
