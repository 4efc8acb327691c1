"""Tidy data frames to seaborn figures, in one theme."""

import math
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rplib.labels import titled

_OKABE_ITO = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9"]
_MODELS = dict(
    zip(["MiniLM", "BERT", "tf-idf", "MPNet", "DeBERTa", "Tiny"], _OKABE_ITO, strict=True)
)
# From Paul Tol's muted scheme, which is also safe for colour-blind readers.
_MODELS |= {"Content": "#999933", "Random": "#117733", "CAPS": "#44AA99"}
_MODELS |= dict.fromkeys(["N-grams", "Topics", "Tagged"], "#CC6677")
_MODELS |= {"Ours": "#332288", "Characters": "#882255", "Style": "#AA4499"}
_GREY, _MARKERS, _WIDTH = "#666666", "os^vPXDp<>", 7.6
sns.set_theme("paper", "ticks", _OKABE_ITO, font="DejaVu Sans", font_scale=1.05)


def colour(model: str) -> str:
    """Return the colour that a model keeps throughout the book, whatever its recipe."""
    return _MODELS.get(model.split()[0], _GREY)


def intervals(
    frame: pd.DataFrame,
    label: str,
    y: str = "model",
    marker: str | None = None,
    panel: str = "corpus",
    chance: float | None = 0.5,
    published: tuple[float, float] | None = None,
    shared: bool = True,
) -> Figure:
    """Draw each ``estimate`` with its interval, in the colour of its model.

    A ``published`` column is drawn as diamonds. A ``published`` range is drawn as a band, and so
    are the columns ``band_low`` and ``band_high``, which can differ from panel to panel. Panels
    have one scale if it is ``shared``.
    """
    frame = titled(frame).assign(_kind=lambda f: f[marker] if marker else "")
    rows, kinds = list(frame[y].unique()), list(frame["_kind"].unique())
    height = 0.9 + len(rows) * (0.1 + 0.15 * len(kinds)) * (1.4 if len(rows) < 4 else 1)
    figure, panels = _panels(frame, panel, height, sharex=shared, sharey=True)
    for axes, part in panels:
        for row in part.to_dict("records"):
            kind = kinds.index(row["_kind"])
            level = rows.index(row[y]) + 0.62 * (kind - (len(kinds) - 1) / 2) / len(kinds)
            _point(axes, row, level, kind)
        for name in part.groupby(y)["estimate"].count().loc[lambda n: n == 0].index:
            where = axes.get_yaxis_transform()
            style: dict[str, Any] = {"color": _GREY, "va": "center", "size": 8, "style": "italic"}
            style["bbox"] = {"color": "white", "pad": 0}
            axes.text(0.03, rows.index(name), "not run", transform=where, **style)
        if chance is not None:
            axes.axvline(
                chance, color=_GREY, ls=":", label="Chance" if chance else "Zero", zorder=0
            )
        band = published or part.filter(like="band_").iloc[0].dropna().tolist()
        if band:
            axes.axvspan(band[0], band[1], color="0.8", lw=2, label="Published", zorder=-1)
        axes.set_yticks(range(len(rows)), rows)
        axes.set(xlabel=label, ylim=(len(rows) - 0.4, -0.6))
        axes.tick_params(labelbottom=True)
        axes.locator_params("x", nbins=4)
    for kind, name in enumerate(kinds if marker else []):
        shade = colour(name) if marker == "model" else "0.2"
        figure.axes[0].plot([], [], label=name, ls="", **_style(kind, shade))
    return _finish(figure)


def trend(frame: pd.DataFrame, x: str, x_label: str, label: str, marker: str = "model") -> Figure:
    """Draw each ``estimate`` against a doubling quantity, or against a ``stated`` probability."""
    frame = titled(frame)
    figure, panels = _panels(frame, "corpus", 2.5, sharex=True, sharey=True)
    kinds = list(frame[marker].unique())
    for axes, part in panels:
        for name, line in part.groupby(marker, sort=False):
            kind, shade = kinds.index(name), colour(line["model"].iloc[0])
            axes.fill_between(line[x], line["low"], line["high"], color=shade, alpha=0.15, lw=0)
            dash = "--" if kind % 2 else "-"
            axes.plot(line[x], line["estimate"], ls=dash, label=name, **_style(kind, shade))
        if x == "stated":
            axes.axline((0.5, 0.5), slope=1, color=_GREY, ls=":", label="Calibrated")
        else:
            axes.axhline(0.5, color=_GREY, ls=":", label="Chance")
            axes.set_xscale("log", base=2)
            axes.xaxis.set_major_formatter("{x:g}")
        axes.set(xlabel=x_label, ylabel=label)
        axes.tick_params(labelbottom=True)
    return _finish(figure)


def tradeoff(frame: pd.DataFrame, x_label: str, before: pd.DataFrame) -> Figure:
    """Draw an attacker's advantage after each rewriting against its ``cost``, and ``before`` it."""
    frame, level = titled(frame), titled(before).set_index("corpus")["estimate"]
    figure, panels = _panels(frame, "corpus", 3.0)
    kinds = list(frame["setting"].unique())
    for axes, part in panels:
        for row in part.to_dict("records"):
            name = row["setting"]
            shade = colour("Ours" if name.startswith(("Ours", "Identifiers")) else "other")
            axes.plot([row["cost"]] * 2, [row["low"], row["high"]], color=shade, lw=0.8)
            axes.plot(
                row["cost"], row["estimate"], ls="", label=name, **_style(kinds.index(name), shade)
            )
        axes.axhline(level[part["corpus"].iloc[0]], color="k", lw=0.8, label="Before")
        axes.axhline(0, color=_GREY, ls=":", label="Chance")
        axes.set(xlabel=x_label)
        axes.locator_params("x", nbins=4)
    figure.supylabel("Advantage over chance", size="medium")
    return _finish(figure)


def transfer(frame: pd.DataFrame) -> Figure:
    """Draw a matrix for each model, with a row for each corpus it was trained on."""
    frame = titled(frame)
    figure, panels = _panels(frame, "model", 1.5 + 0.42 * frame["corpus"].nunique(), across=2)
    for axes, part in panels:
        rows = part["corpus"].unique()
        columns = list(dict.fromkeys([*rows, *part["scored_on"]]))
        cells = part.pivot(index="corpus", columns="scored_on", values="estimate").loc[
            rows, columns
        ]
        names = [name.replace(" ", "\n") for name in columns]
        sns.heatmap(
            cells, vmin=0.2, vmax=0.8, cmap="vlag", cbar=False, lw=1, xticklabels=names, ax=axes
        )
        for (row, column), value in np.ndenumerate(cells):
            text = "not run" if np.isnan(value) else f"{value:.3f}"
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center")
        axes.set(xlabel="Scored on", ylabel="Trained on")
        axes.tick_params(length=0, rotation=0)
    return _finish(figure)


def curves(frame: pd.DataFrame, classes: int = 2) -> Figure:
    """Draw the training loss of each run."""
    frame = titled(frame)
    figure, panels = _panels(frame, "corpus", 2.4, sharey=True)
    for axes, part in panels:
        palette = {model: colour(model) for model in part["model"]}
        sns.lineplot(
            part,
            x="epoch",
            y="loss",
            hue="model",
            units="seed",
            estimator=None,
            palette=palette,
            ax=axes,
        )
        axes.axhline(math.log(classes), color=_GREY, ls=":", label="Chance")
        axes.set(xlabel="Epoch", ylabel="Training loss")
    return _finish(figure)


def lengths(frame: pd.DataFrame) -> Figure:
    """Draw each corpus's histogram of message lengths."""
    frame = titled(frame).assign(characters=lambda f: 1.1 * f["name"].astype(float))
    figure, panels = _panels(frame, "corpus", 2.2, sharex=True)
    for axes, part in panels:
        edges = list(np.log10(2) * np.arange(0, 14, 0.5))
        options = {"bins": edges, "log_scale": True, "stat": "percent", "color": _GREY}
        sns.histplot(part, x="characters", weights="value", ax=axes, **options)
        axes.set(xlabel="Characters a message", ylabel="% of messages")
    return _finish(figure)


def _panels(
    frame: pd.DataFrame, by: str, height: float, across: int = 3, **sharing: Any
) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    parts = list(frame.groupby(by, sort=False))
    across = 2 if len(parts) == 4 else max(min(len(parts), across), 1)
    down = max(math.ceil(len(parts) / across), 1)
    figure = Figure((_WIDTH, height * down + 0.3), layout="constrained")
    grid = figure.subplots(down, across, squeeze=False, **sharing).ravel()
    for axes, (name, _) in zip(grid, parts, strict=False):
        axes.set_title(str(name), weight="bold")
    for axes in grid[len(parts) :]:
        axes.set_axis_off()
    if not parts:
        figure.text(0.5, 0.5, "not run", ha="center", color=_GREY)
    return figure, [(axes, part) for axes, (_, part) in zip(grid, parts, strict=False)]


def _style(kind: int, shade: str) -> dict[str, Any]:
    fill = "white" if kind % 2 else shade
    return {"marker": _MARKERS[kind], "color": shade, "markerfacecolor": fill, "markersize": 5}


def _point(axes: Axes, row: dict[Any, Any], level: float, kind: int) -> None:
    shade = colour(row.get("model", "none"))
    axes.plot([row["low"], row["high"]], [level, level], color=shade, lw=1.4)
    axes.plot(row["estimate"], level, markeredgecolor=shade, **_style(kind, shade))
    if pd.notna(row.get("published")):
        options: dict[str, Any] = {"fmt": "Dk", "ms": 3.5, "lw": 0.8}
        options["label"] = "Published" + " ± SD" * ("published_sd" in row)
        axes.errorbar(row["published"], level + 0.25, xerr=row.get("published_sd"), **options)


def _finish(figure: Figure) -> Figure:
    """Give the panels one legend."""
    entries: dict[str, Any] = {}
    for axes in figure.axes:
        handles, names = axes.get_legend_handles_labels()
        entries |= zip(names, handles, strict=True)
        if legend := axes.get_legend():
            legend.remove()
    if entries:
        columns = min(len(entries), 5 if max(map(len, entries)) < 17 else 4)
        figure.legend(
            entries.values(), entries, loc="outside lower center", ncols=columns, frameon=False
        )
    sns.despine(figure)
    return figure
