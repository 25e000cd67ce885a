"""What the fits share when they show something: axes, legends and progress bars."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, TypeVar

from tqdm import tqdm

if TYPE_CHECKING:
    from matplotlib.artist import Artist
    from matplotlib.axes import Axes

Step = TypeVar("Step")

DASHES = ("-", "--", "-.", ":")  # so that curves differ by more than colour
LONGEST_LEGEND = 12  # a longer one would hide the curves


def progress(steps: Iterable[Step], task: str) -> Iterable[Step]:
    """Show a bar once a loop has run for two seconds. ``TQDM_DISABLE=1`` turns it off."""
    return tqdm(steps, desc=task, delay=2, leave=False)


def axes(ax: "Axes | None") -> "Axes":
    """Return `ax`, or the current axes. Matplotlib is loaded only now."""
    import matplotlib.pyplot as plt

    return plt.gca() if ax is None else ax


def literal_legend(ax: "Axes", handles: Sequence["Artist"], labels: Sequence[object]) -> None:
    """Draw a legend whose labels appear as typed, with any $ or leading underscore."""
    legend = ax.legend(handles, ["label"] * len(labels))
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set(text=str(label), parse_math=False, usetex=False)
