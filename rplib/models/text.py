"""Clean a text, and cut it into the tokens that models count."""

import html
import re
from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

LINK = re.compile(r"\b(?:https?://|www\.)([^\s/\"'<>\]]*)[^\s\"'<>\]]*")
USER = re.compile(r"(?<!\w)@\w+")
_HTML = re.compile(r"<(script|style)\b[^<]*</\1>|</?[a-z!][^<>]*>", re.I)
_BBCODE = re.compile(
    r"\[/?(?:[bius*]|url|img|quote|code|list|size|color|center)(?:=[^][]*)?\]", re.I
)
#: For each byte of ASCII: itself in lower case if it belongs to a word, and otherwise a space.
_IN_A_WORD = re.sub(rb"\W", b" ", bytes(range(256)).lower())
# Thai, Lao, Burmese, Khmer, Japanese and Chinese put no spaces between words, so each character
# counts as one. The vowel signs of Hebrew, Arabic and the Indic scripts belong to their words.
UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_SIGNS = r"\u05b0-\u05bd\u064b-\u065f\u0900-\u0963\u0970-\u0dff"
_ANY_WORD = re.compile(rf"[{UNSPACED}]|(?:[^\W{UNSPACED}]+|[{_SIGNS}]+)++")


def clean(text: str) -> str:
    """Remove HTML and BBCode, and put placeholders for links and user names.

    >>> clean("<p>[b]Hi[/b] @kim &amp; co <3 http://example.org/a</p>")
    'Hi [USER] & co <3 [URL]'
    """
    text = html.unescape(_BBCODE.sub(" ", _HTML.sub(" ", text)))
    return re.sub(r"[^\S\n]+", " ", USER.sub("[USER]", LINK.sub("[URL]", text))).strip()


def words(text: str) -> list[str]:
    """Split a text in any script into words in lower case.

    >>> words("Hi, 你好 नमस्ते")
    ['hi', '你', '好', 'नमस्ते']
    """
    return _spaced(text).decode().split()


def words_of_each(texts: Iterable[str]) -> pa.Array:
    """Return the :func:`words` of each text, or null for none, with no Python object for each."""
    spaced = pa.array([_spaced(text) or None for text in texts], pa.large_string())
    return pc.ascii_split_whitespace(spaced)


def _spaced(text: str) -> bytes:
    if text.isascii():
        return text.encode().translate(_IN_A_WORD).strip()
    return " ".join(_ANY_WORD.findall(text.lower())).encode()
