"""A chart of the recorded runs that the reader steers, with no server."""

import json

import altair as alt
import pandas as pd

from rplib.analysis import scores
from rplib.publishing.figures import colour
from rplib.publishing.labels import titled
from rplib.runs.results import Results
from rplib.studies import reproduction

_FIELDS = ("corpus", "model", "protocol")
_PAGE = """\
<div id="explorer" class="rp-explorer"></div>
<script src="../_static/vega.js"></script>
<script>vegaEmbed("#explorer", {}, {{actions: false, renderer: "svg"}});</script>"""


def runs(results: Results) -> pd.DataFrame:
    """Return the scores of every recorded recipient model, overall and in each cell."""
    chosen = results.core.basic().where(target="recipient_gender")
    overall = scores.scores(chosen, ["balanced_accuracy", "auc", "f1"], _FIELDS)
    table = pd.concat([overall, reproduction.cells(chosen, by=_FIELDS)]).dropna(subset="estimate")
    return titled(table[[*_FIELDS, "metric", "estimate", "low", "high"]].round(3))


def chart(table: pd.DataFrame) -> alt.VConcatChart:
    """Draw one run's scores, and below them all the models of its corpus and protocol."""
    menus = {}
    for name in _FIELDS:
        options = list(table[name].unique()) or ["not run"]
        first = next((each for each in ("tf-idf", "strict") if each in options), options[0])
        menu = alt.binding_select(options=options, name=f"{name.capitalize()} ")
        menus[name] = alt.param(name=name, value=first, bind=menu)
    models = list(table["model"].unique())
    shades = alt.Scale(domain=models, range=[colour(each) for each in models])
    base = alt.Chart(table, width=210).transform_filter(
        "datum.corpus == corpus && datum.protocol == protocol"
    )

    def panel(rows: alt.Chart, y: str, title: str) -> alt.LayerChart:
        rows = rows.encode(
            alt.Y(f"{y}:N", sort=None, title=None),
            alt.Color("model:N", scale=shades, legend=None),
            tooltip=["estimate:Q", "low:Q", "high:Q"],
        )
        x = alt.X("estimate:Q", scale=alt.Scale(zero=False), title="Score, with its 95% interval")
        chance = alt.Chart().mark_rule(strokeDash=[2, 3], color="grey").encode(x=alt.datum(0.5))
        parts = [
            rows.mark_point(filled=True, size=60, opacity=1).encode(x),
            rows.mark_rule().encode(x="low:Q", x2="high:Q"),
            rows.mark_text(dy=-9, fontSize=10).encode(x, text=alt.Text("estimate:Q", format=".3f")),
            chance,
        ]
        heading = alt.Title(alt.ExprRef(title), anchor="start")
        return alt.LayerChart(layer=parts, title=heading, height=alt.Step(26))

    recorded = json.dumps(sorted({"|".join(row) for row in table[list(_FIELDS)].to_numpy()}))
    exists = f"indexof({recorded}, corpus + '|' + model + '|' + protocol) >= 0"
    one = base.transform_filter("datum.model == model")
    every = base.transform_filter("datum.metric == 'Balanced accuracy'")
    return alt.vconcat(
        panel(one, "metric", f"model + ' on ' + corpus + ({exists} ? '' : ': not run')"),
        panel(every, "model", "'Balanced accuracy of every model'"),
    ).add_params(*menus.values())


def page(table: pd.DataFrame) -> str:
    """Return the chart as HTML for the built book, which has its own copy of Vega."""
    return _PAGE.format(chart(table).to_json(indent=None).replace("<", r"\u003c"))
