"""Bytes in any encoding to UTF-8, which is what the cell splitters take."""

import codecs
from typing import NamedTuple

from somlens.base.errors import SomlensError
from somlens.base.progress import checkpoint

# Given every encoding to choose from, a detector garbles short Western files.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp932", "gb18030", "cp949", "cp1251"),
)
_CHUNK = 1 << 20
_SEPARATORS_AS_SPACES = bytes.maketrans(b',;"', b"   ")
# Scores on a few words are all low. A right guess shows by its lead over the next.
_LEAST_CONFIDENCE = 0.01
_LEAST_LEAD = 2
_LEAST_FOR_CYRILLIC = 0.1  # any Western text is also valid cp1251


class Decoded(NamedTuple):
    data: bytes | bytearray  # UTF-8
    encoding: str  # that it was in
    unsure: bool = False


def to_utf8(raw: bytes, encoding: str | None, errors: str = "strict") -> Decoded:
    start = _first_chunk_beyond_ascii(raw)
    if start is None and not encoding:
        return Decoded(raw, "utf-8")
    encoding, unsure = (encoding, False) if encoding else _detect(raw, start or 0)
    try:
        "".encode(encoding)  # fails for codecs such as zip, which are not about text
        decoder = codecs.getincrementaldecoder(encoding)(errors)
    except (LookupError, ValueError):
        raise SomlensError(f"There is no encoding “{encoding}”. Try utf-8, utf-16 or cp1252.") from None
    only_check = codecs.lookup(encoding).name.startswith("utf-8") and errors == "strict"
    converted, line = bytearray(), 1
    for offset in range(0, len(raw), _CHUNK):
        checkpoint()
        try:
            text = decoder.decode(raw[offset : offset + _CHUNK], final=offset + _CHUNK >= len(raw))
            converted += b"" if only_check else text.encode()
        except UnicodeError as error:
            line += error.object.count(b"\n", 0, error.start) if isinstance(error, UnicodeDecodeError) else 0
            raise SomlensError(
                f"Line {line} is not valid {encoding}. Set the encoding that the file was saved in, "
                "such as cp1252 or utf-16."
            ) from None
        line += text.count("\n")
    return Decoded(raw if only_check else converted, encoding, unsure)


def _first_chunk_beyond_ascii(raw: bytes) -> int | None:
    """Plain ASCII says nothing about an encoding, so the detector is shown the part that does."""
    for offset in range(0, len(raw), _CHUNK):
        checkpoint()
        chunk = raw[offset : offset + _CHUNK]
        if not chunk.isascii() or b"\0" in chunk:
            return offset
    return None


def _telling_words(raw: bytes, start: int) -> bytes:
    """Each word beyond ASCII once. Among numbers and repeats, the scores of all encodings come out alike."""
    start = raw.rfind(b"\n", 0, start) + 1
    sample = raw[start : start + 3 * _CHUNK]
    if b"\0" in sample:
        return sample  # UTF-16 and UTF-32 cannot be cut at single bytes
    lines = sample.splitlines()
    lines = lines if start + len(sample) == len(raw) else lines[:-1]
    words = b" ".join(line for line in lines if not line.isascii()).translate(_SEPARATORS_AS_SPACES).split()
    return b" ".join(word for word in dict.fromkeys(words) if not word.isascii()) + b" " if words else sample


def _detect(raw: bytes, start: int) -> tuple[str, bool]:
    """The encoding, and whether it is a weak guess at a script other than Latin."""
    import chardet

    found, *others = chardet.detect_all(
        _telling_words(raw, start),
        ignore_threshold=True,
        max_bytes=2 * _CHUNK,
        include_encodings=_ENCODINGS,
        compat_names=False,
    )
    if found["encoding"] is None:
        raise SomlensError(
            "This is neither text nor a workbook. Save the table as CSV, xlsx or ods; "
            "or, if it is text, set its encoding."
        )
    usual = found["encoding"].startswith(("utf", "cp1252"))
    least = _LEAST_FOR_CYRILLIC if found["encoding"] == "cp1251" else _LEAST_CONFIDENCE
    needed = max([least, *(_LEAST_LEAD * other["confidence"] for other in others)])
    return found["encoding"], not usual and found["confidence"] < needed
