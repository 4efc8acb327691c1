"""Records of verifying authors, and of how well rewriting hides people from a sceptic."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.special import expit

from rplib import protocols, rewriting
from rplib.corpora import USER_TABLE
from rplib.models.profiler import Profiler
from rplib.models.verifiers import METHODS, Verifier
from rplib.runs.run import Run
from rplib.runs.spec import RunSpec

#: How much text is rewritten, in characters. Models that generate are a hundred times slower.
BUDGET, GENERATED, JUDGED = 1_800_000, 30_000, 7_000
_FEWEST_JUDGED, _EVADERS, _EXCERPT = 20, 40, 5000
EXAMPLES = [
    "Good evening, Mrs. Okafor. Your husband says he has not booked the two rooms.",
    "Listen, buddy, the damn ferry leaves at 6, and the captain won't wait for us.",
    "Oh, what a lovely scarf! I really think it suits you, dear.",
    "When is the baby due, and how long is your maternity leave?",
]
_trained: dict[tuple[RunSpec, str], Profiler] = {}


def protection(run: Run) -> pd.DataFrame:
    """Rewrite one half of the people's messages against a model of the other half, and attack.

    Each attacker has two columns: its probability of the first class before rewriting, and after.
    """
    spec, target = run.spec, run.targets[0]
    split = _halves(run)
    plain = replace(spec, kind="predictions", setting=None)
    attackers = {
        name: _fitted(replace(plain, model=model), run, split)
        for name, model in (("targeted", spec.model), ("different", "characters"))
    }
    rows = run.messages.iloc[split.test].sample(frac=1, random_state=spec.seed)
    budget = GENERATED if spec.setting in ("paraphrase", "translate") else BUDGET
    rows = rows[rows["text"].str.len().cumsum() <= budget].sort_index()
    after = _rewritten(rows["text"], rewriting.lean_of(attackers["targeted"]), spec)

    first = rows[target].min()
    table = run.pseudonyms.loc[rows.index].drop(columns="topic", errors="ignore")
    for when, texts in ("before", rows["text"]), ("after", after):
        for name, model in attackers.items():
            table[f"{name}_{when}"] = model.profile(texts)[target][first].to_numpy()
        again = Run(plain, USER_TABLE, rows.assign(text=texts)).cross_fit()[0].set_index("message")
        table[f"retrained_{when}"] = again[f"p_{first}"]
    table = table.join(again.filter(["fold", "label", "other"])).round(3)
    return table.join(_judged(rows["text"], after)).reset_index(names="message")


def examples(run: Run) -> pd.DataFrame:
    """Rewrite some sentences that were written for this book, by every method."""
    spec, target = run.spec, run.targets[0]
    model = _fitted(replace(spec, kind="predictions"), run, _halves(run))
    tables = []
    for method in rewriting.METHODS:
        after = rewriting.rewrite(EXAMPLES, rewriting.lean_of(model), method, seed=spec.seed)
        old, new = (model.profile(t)[target].iloc[:, 0].round(3) for t in (EXAMPLES, after))
        columns = {"before": EXAMPLES, "after": after, "p_before": old, "p_after": new}
        tables.append(pd.DataFrame({"setting": method, **columns}))
    return pd.concat(tables, ignore_index=True)


def verification(run: Run) -> pd.DataFrame:
    """Answer each test problem by each method. A problem too close to call has no answer."""
    train, test = _problems(run)
    tables = []
    for method in METHODS:
        verifier = Verifier(method, run.spec.seed).fit(train)
        odds = verifier.log_odds(test)
        answer = odds.gt(0).map({True: "y", False: "n"}).where(odds.abs() >= verifier.doubt_)
        columns = {"predicted": answer, "p_y": expit(odds).round(4), "p_n": expit(-odds).round(4)}
        tables.append(_about(run, test).assign(method=method, **columns))
    return pd.concat(tables, ignore_index=True)


def evasion(run: Run) -> pd.DataFrame:
    """Rewrite up to 40 excerpts that the similarity method rightly ties to an author."""
    train, test = (
        each.assign(
            text=each["text"].where(each["document"] == "known", each["text"].str[:_EXCERPT])
        )
        for each in _problems(run)
    )
    verifiers = {method: Verifier(method, run.spec.seed).fit(train) for method in METHODS}
    odds = verifiers["similarity"].log_odds(test)
    same = test.groupby("author")["author_same"].first() == "y"
    drawn = odds[same & (odds > 0)].sample(frac=1, random_state=run.spec.seed).head(_EVADERS)
    caught = test[test["author"].isin(drawn.index)]
    spread = verifiers["similarity"].log_odds(train).std()

    def lean(known: list[str], texts: list[str]) -> np.ndarray:
        # A weak verifier's odds hardly move, so they are rescaled. It gives a verdict, so the aim
        # is a little short of its threshold.
        return 2 * verifiers["similarity"].against(known, texts)[:, None] / spread + 0.25

    hidden = caught.copy()
    for _, rows in caught.groupby("author"):
        questioned = rows["document"] == "unknown"
        against = partial(lean, rows.loc[~questioned, "text"].tolist())
        hidden.update(_rewritten(rows.loc[questioned, "text"], against, run.spec).rename("text"))
    table = _about(run, caught)
    for method, verifier in verifiers.items():
        for when, problems in ("before", caught), ("after", hidden):
            table[f"{method}_{when}"] = expit(verifier.log_odds(problems)).round(4)
    old, new = (t[t["document"] == "unknown"].set_index("author")["text"] for t in (caught, hidden))
    return table.join(_judged(old, new)).reset_index(drop=True)


def _halves(run: Run) -> protocols.Split:
    halves = replace(run.protocol, folds=2)
    return protocols.split(run.messages, run.targets[0], halves, run.spec.seed)[0]


def _fitted(spec: RunSpec, run: Run, split: protocols.Split) -> Profiler:
    key = (spec, run.table.attrs["digest"])
    if key not in _trained:
        _trained[key] = Run(spec, run.corpus, run.table).fit(split)[0]
    return _trained[key]


def _rewritten(texts: pd.Series, lean: rewriting.guided.Lean, spec: RunSpec) -> pd.Series:
    after = rewriting.rewrite(texts, lean, str(spec.setting), seed=spec.seed)
    return pd.Series(after, texts.index)


def _judged(before: pd.Series, after: pd.Series) -> pd.DataFrame:
    """Mark the texts that changed, and score a random sample of those."""
    from rplib.rewriting.judges import judge

    changed = (before != after).rename("changed")
    drawn = before[changed].sample(frac=1, random_state=0)
    drawn = drawn.head(max((drawn.str.len().cumsum() <= JUDGED).sum(), _FEWEST_JUDGED))
    return changed.to_frame().join(judge(drawn, after[drawn.index]) if len(drawn) else [])


def _problems(run: Run) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the test problems, and the training problems that have no text in common with them."""
    train, test = (run.messages[run.messages["part"] == part] for part in ("train", "test"))
    tainted = train.loc[train["text"].isin(test["text"].tolist()), "author"]
    return train[~train["author"].isin(tainted.tolist())], test


def _about(run: Run, problems: pd.DataFrame) -> pd.DataFrame:
    table = run.pseudonyms.loc[problems.index].assign(label=problems["author_same"])
    return table.groupby(problems["author"].rename("problem")).first()
