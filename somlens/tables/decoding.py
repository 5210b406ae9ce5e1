"""Bytes in any encoding to UTF-8, which is what the cell splitters take."""

import codecs

from somlens.base.errors import SomlensError
from somlens.base.progress import checkpoint

# Given every encoding to choose from, a detector garbles short Western files.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp932", "gb18030", "cp949", "cp1251"),
)
_CHUNK = 1 << 20


def to_utf8(raw: bytes, encoding: str | None, errors: str = "strict") -> tuple[bytes | bytearray, str]:
    """The text as UTF-8, and the encoding that it was in."""
    start = _first_chunk_beyond_ascii(raw)
    if start is None and not encoding:
        return raw, "utf-8"
    encoding = encoding or _detect(raw, start or 0)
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
    return raw if only_check else converted, encoding


def _first_chunk_beyond_ascii(raw: bytes) -> int | None:
    """Plain ASCII says nothing about an encoding, so the detector is shown the part that does."""
    for offset in range(0, len(raw), _CHUNK):
        checkpoint()
        chunk = raw[offset : offset + _CHUNK]
        if not chunk.isascii() or b"\0" in chunk:
            return offset
    return None


def _detect(raw: bytes, start: int) -> str:
    import chardet

    start = raw.rfind(b"\n", 0, start) + 1
    found = chardet.detect(
        raw[start : start + 3 * _CHUNK],
        max_bytes=2 * _CHUNK,
        include_encodings=_ENCODINGS,
        compat_names=False,
    )
    if found["encoding"] is None:
        raise SomlensError(
            "This is neither text nor a workbook. Save the table as CSV, xlsx or ods; "
            "or, if it is text, set its encoding."
        )
    return found["encoding"]
