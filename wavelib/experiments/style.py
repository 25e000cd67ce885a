"""The look of the book's figures."""

import matplotlib as mpl

# Okabe and Ito's palette, which colour-blind readers can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")


def use_style() -> None:
    """Give every later Matplotlib figure the book's style."""
    mpl.rc("figure", figsize=(7, 3.4), dpi=120, facecolor="white")
    mpl.rc("figure.constrained_layout", use=True)
    mpl.rc("axes", prop_cycle=f"cycler(color={[c[1:] for c in COLOURS]})", titlesize="medium")
    mpl.rc("axes.spines", top=False, right=False)
    mpl.rc("legend", frameon=False, fontsize="small")
    mpl.rc("lines", linewidth=1.6, markersize=4)
