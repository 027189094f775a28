"""What the plots share. The look is set on each figure, so that rcParams stay the user's."""

import io

from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, ORANGE, GREY, PALE = "#1f5fa8", "#b4500f", "#5b6472", "#e3e6eb"
_LONGEST_NAME = 32


class _NotebookFigure(Figure):
    """A notebook draws a plain `Figure` only once pyplot has started its backend."""

    def _repr_png_(self) -> bytes:
        image = io.BytesIO()
        self.savefig(image, format="png")
        return image.getvalue()


def new_figure(width: float, height: float) -> Figure:
    """An empty figure of that size in inches."""
    return _NotebookFigure(figsize=(width, height), layout="constrained")


def new_panels(count: int, width: float, height: float, *shared: str) -> tuple[Figure, list[Axes]]:
    """A figure of `count` panels of that size in inches, with the `shared` axes in common."""
    across = 2 if count == 4 else min(count, 3)
    down = -(-count // across)
    figure = new_figure(2.5 + width * across, 0.7 + height * down)
    for place in range(count):
        with_first = dict.fromkeys(shared, figure.axes[0]) if place else {}
        figure.add_subplot(down, across, place + 1, **with_first)
    return figure, figure.axes


def label(name: str) -> str:
    """A user's name cut to fit. Draw it with ``parse_math=False``, so that ``$`` stays text."""
    name = "".join(filter(str.isprintable, name))
    half = _LONGEST_NAME // 2
    # Both ends stay, since long names often differ only in a model number.
    return name if len(name) <= _LONGEST_NAME else f"{name[:half]}…{name[1 - half :]}"


def tidy(axes: Axes, title: str) -> None:
    """Give `axes` a title and a light frame."""
    axes.set_title(title, loc="left", fontsize="medium", fontweight="bold", parse_math=False)
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(GREY)
    axes.set_axisbelow(True)
