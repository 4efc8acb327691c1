"""The corpora of authors: PAN's, CSI and C50."""

from functools import partial

from rplib.authors import csi, formats, identification
from rplib.corpora.archives import Archive
from rplib.corpora.catalogue import Corpus

_CSI = Archive("csi.zip")
_C50 = Archive("c50.zip", "https://archive.ics.uci.edu/static/public/217/reuter+50+50.zip")
VERIFICATION = {
    "pan14-en-essays": ("English essays", "en_essays", "en"),
    "pan14-en-novels": ("English novels", "en_novels", "en"),
    "pan14-nl-essays": ("Dutch essays", "du_essays", "nl"),
    "pan14-nl-reviews": ("Dutch reviews", "du_reviews", "nl"),
    "pan14-es-articles": ("Spanish articles", "sp_articles", "es"),
}
LANGUAGES = {"en": "English", "es": "Spanish", "it": "Italian", "nl": "Dutch"}


def _pan15(code: str, part: str, title: str) -> Corpus:
    file = f"pan15/pan15-author-profiling-{part}-{LANGUAGES[code].lower()}-2015-04-23.zip"
    return Corpus(title, Archive(file), formats.read, chunk=None, language=code)


def _csi(genre: str) -> Corpus:
    reader = partial(csi.read, genre=genre)
    return Corpus(f"CSI {genre}", _CSI, reader, chunk=None, language="nl", people="csi")


def _problems(title: str, folder: str, language: str) -> Corpus:
    reader = partial(identification.read_verification, name=folder)
    return Corpus(title, Archive("pan14-verification.zip"), reader, language=language)


CORPORA = {
    **{f"pan15-{code}": _pan15(code, "training-dataset", name) for code, name in LANGUAGES.items()},
    **{
        f"pan15-{code}-test": _pan15(code, "test-dataset2", f"{name}, test")
        for code, name in LANGUAGES.items()
    },
    "pan14-blogs": Corpus("Blogs", Archive("pan14-blogs.zip"), formats.read_blogs, chunk=None),
    "csi-essays": _csi("essays"),
    "csi-reviews": _csi("reviews"),
    "c50": Corpus("C50", _C50, partial(identification.read_c50, part="train")),
    "c50-test": Corpus("C50, test", _C50, partial(identification.read_c50, part="test")),
    **{name: _problems(*facts) for name, facts in VERIFICATION.items()},
}
