"""Cells that have a meaning of their own: missing markers, yes and no, dates."""

import re

# Among numbers, in lower case.
MISSING = frozenset(
    {
        "",
        "na",
        "n/a",
        "n.a.",
        "n.a",
        "nan",
        "-nan",
        "<na>",
        "#n/a",
        "#na",
        "#nv",
        "null",
        "none",
        "nil",
        "\\n",
    }
    | {"missing", "nat", "?", "-", "--", "---", "–", "—", "−", ".", "..", "...", "…", ":", "k.a."}
)
# Among words the case matters, and fewer are safe: Na is sodium, Nan a name, and None a fair category.
MISSING_AMONG_WORDS = frozenset(
    {"", "NA", "N/A", "n/a", "n.a.", "NaN", "nan", "<NA>", "#N/A", "NULL", "null", "\\N", "NaT"}
    | {"?", "-", "--", "–", "—", ".", ".."}
)
SPREADSHEET_ERROR = re.compile(r"#[A-ZÄÖÜ¡/0_]+[!?]|Err:\d+|[-+]?(inf|infinity|∞)", re.IGNORECASE)
YES_NO = {
    **dict.fromkeys(("y", "yes", "true", "wahr", "vrai", "verdadero", "ja", "oui"), 1.0),
    **dict.fromkeys(("n", "no", "false", "falsch", "faux", "falso", "nein", "non"), 0.0),
}

_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)? ?(?:[ap]m|z|utc|[+-]\d\d:?\d\d)?"
_DAY = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](?:\d\d){1,2}|\d{4}-(?:\d\d|q\d)|\d\d?/\d{4}"
    rf"|(?:\d\d?[-. ]+)?{_MONTH}[- ]+(?:\d\d?,? )?(?:\d\d){{1,2}}|\d{{4}}年\d\d?月(?:\d\d?日)?"
)
DATE = re.compile(rf"(?:{_DAY})(?:[t ,]+{_TIME})?|{_TIME}", re.IGNORECASE)


def tidy(cell: str) -> str:
    """Without outer, doubled or unusual spaces."""
    return " ".join(cell.split())
