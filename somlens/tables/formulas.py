"""Formulas that a script wrote and no spreadsheet program has worked out."""

import io
import re
import zipfile

from somlens.base.progress import checkpoint

# A formula that gave empty text is marked t="str".
_WITHOUT_RESULT = re.compile(rb'<c (?![^<>]*t="str")[^<>]*><f[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>')
_OPENING_BYTES = 200_000


def has_formulas_without_results(raw: bytes) -> bool:
    """Whether the first rows of some sheet of an xlsx workbook have one."""
    if not zipfile.is_zipfile(stream := io.BytesIO(raw)):
        return False
    with zipfile.ZipFile(stream) as archive:
        for name in archive.namelist():
            if "worksheets/" in name:
                checkpoint()
                with archive.open(name) as part:
                    if _WITHOUT_RESULT.search(part.read(_OPENING_BYTES)):
                        return True
    return False
