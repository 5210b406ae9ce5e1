"""The container: an uncompressed zip of one JSON document and NumPy arrays, moved in small pieces."""

import io
import json
import math
import os
import struct
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, NoReturn
from zipfile import ZIP_STORED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from somlens.base.errors import SomlensError
from somlens.base.files import replacing
from somlens.base.progress import checkpoint, report
from somlens.base.words import quoted

SUFFIX = ".somlens"
VERSION = 1
FLOATS, INTEGERS, BYTES = "<f8", "<i8", "|u1"
MAX_STUDY_BYTES = 8_000_000_000
MAX_DOCUMENT_BYTES = 50_000_000

Shape = tuple[int | None, ...]  # None for any length

_DOCUMENT = "study.json"
_MARK_NAME, _MARK = "mimetype", b"application/x-somlens-study"
_ZIP_HEADER_BYTES = 30
_PIECE_BYTES = 1 << 21
_UNSYNCED_BYTES = 1 << 24  # Cancel cannot interrupt the wait for the disk, so each wait is kept short
_ZIP_FAULTS = (
    BadZipFile,
    EOFError,
    NotImplementedError,
    RuntimeError,
    ValueError,
    OverflowError,
    struct.error,
)


class Unreadable(SomlensError):
    """A file that may well be whole, but that this release cannot take."""


def is_study(path: str | os.PathLike[str]) -> bool:
    """Whether the file is named like a study, or starts like one."""
    file = Path(path).expanduser()
    try:
        # Looking into a pipe would use up its first bytes.
        return file.suffix.lower() == SUFFIX or (file.is_file() and _is_marked(file))
    except OSError:
        return False


def _is_marked(file: Path) -> bool:
    mark = _MARK_NAME.encode() + _MARK
    with file.open("rb") as stream:
        return stream.read(_ZIP_HEADER_BYTES + len(mark))[_ZIP_HEADER_BYTES:] == mark


@dataclass(frozen=True, eq=False)
class Stored:
    """An array in a document that is being saved. Its `parts`, end to end, are its items in row order."""

    kind: str
    shape: tuple[int, ...]
    parts: Sequence[NDArray[Any]]

    @classmethod
    def of(cls, kind: str, array: Any) -> "Stored":
        return cls(kind, np.shape(array), [np.asarray(array)])

    @property
    def size(self) -> int:
        return math.prod(self.shape) * np.dtype(self.kind).itemsize

    def pieces(self) -> Iterator[bytes]:
        step = _PIECE_BYTES // np.dtype(self.kind).itemsize
        for part in self.parts:
            items = part.reshape(-1)
            for start in range(0, len(items), step):
                yield items[start : start + step].astype(self.kind, copy=False).tobytes()


def write_archive(document: Mapping[str, Any], path: Path) -> None:
    """Each `Stored` in the document becomes a member, and its name takes its place."""
    arrays: dict[str, Stored] = {}

    def member_name(value: object) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if not isinstance(value, Stored):
            raise TypeError(f"it holds a {type(value).__name__}")
        arrays[name := f"arrays/{len(arrays)}.npy"] = value
        return name

    encoder, written = json.JSONEncoder(indent=1, allow_nan=False, default=member_name), io.StringIO()
    try:
        for token in encoder.iterencode({"version": VERSION, **document}):
            checkpoint()
            written.write(token)
    except (TypeError, ValueError) as error:
        raise SomlensError(f"The study cannot be saved: {error}.") from None
    text = written.getvalue()
    total = sum(array.size for array in arrays.values())
    if len(text) > MAX_DOCUMENT_BYTES or total + 2 * MAX_DOCUMENT_BYTES > MAX_STUDY_BYTES:
        raise SomlensError("The study is too large to save. Use fewer rows, columns or named selections.")

    done = synced = 0
    with replacing(path) as file, ZipFile(file, "w") as archive:
        archive.writestr(ZipInfo(_MARK_NAME), _MARK)
        archive.writestr(ZipInfo(_DOCUMENT), text)
        for name, array in arrays.items():
            entry = ZipInfo(name)
            entry.file_size = array.size  # tells zipfile whether 64-bit sizes are needed
            with archive.open(entry, "w") as member:
                header = {"descr": array.kind, "fortran_order": False, "shape": array.shape}
                npy.write_array_header_1_0(member, header)
                for piece in array.pieces():
                    done += member.write(piece)
                    if done - synced >= _UNSYNCED_BYTES:
                        os.fsync(file.fileno())
                        synced = done
                    report(done / total)


class Archive:
    """An open file. Nothing in it is compressed or read twice, so it takes no more memory than its size."""

    def __init__(self, archive: ZipFile, size: int) -> None:
        self._archive, self._size, self._done = archive, size, 0
        self._unread = {entry.filename: entry for entry in archive.infolist()}

    def document(self) -> Any:
        with self._member(_DOCUMENT) as (member, size):
            if size > MAX_DOCUMENT_BYTES:
                raise Unreadable(f"is too large: its {_DOCUMENT} has {_over(size, MAX_DOCUMENT_BYTES)}.")
            document = json.loads(member.read(), parse_constant=_refuse_constant, object_hook=_pausing)
        version = document.get("version") if isinstance(document, dict) else None
        if type(version) is not int or version < 1:
            raise SomlensError("it has no format version.")
        if version > VERSION:
            raise Unreadable(
                f"was saved by a newer somlens, in format {version}, and this one reads up to format "
                f"{VERSION}. Update somlens to open it."
            )
        return document

    def array(self, name: str, kind: str, wanted: Shape) -> NDArray[Any]:
        with self._member(name) as (member, size):
            shape = _array_shape(member, kind)
            if len(shape) != len(wanted) or any(
                b not in (None, a) for a, b in zip(shape, wanted, strict=True)
            ):
                needed = " × ".join("any" if length is None else str(length) for length in wanted)
                raise SomlensError(f"its shape is {shape}, where {needed} is needed.")
            if math.prod(shape) * np.dtype(kind).itemsize != size - member.tell():
                raise SomlensError(f"it claims the shape {shape}, but has {size:,} bytes.")
            array = np.empty(shape, kind)
            raw = array.reshape(-1).view(np.uint8)
            for start in range(0, len(raw), _PIECE_BYTES):
                piece = np.frombuffer(member.read(_PIECE_BYTES), np.uint8)
                if len(piece) != min(_PIECE_BYTES, len(raw) - start):
                    raise EOFError
                raw[start : start + _PIECE_BYTES] = piece
                self._done += len(piece)
                checkpoint()
            return array

    @contextmanager
    def _member(self, name: str) -> Iterator[tuple[IO[bytes], int]]:
        if (entry := self._unread.pop(name, None)) is None:
            raise SomlensError(f"the part {quoted(name)} is missing.")
        if entry.compress_type != ZIP_STORED:
            raise SomlensError(f"the part {quoted(name)} is compressed, which the format does not allow.")
        if entry.file_size != entry.compress_size or entry.file_size > self._size - self._done:
            raise SomlensError(f"the part {quoted(name)} claims more bytes than the file has.")
        try:
            with self._archive.open(entry) as member:
                yield member, entry.file_size
        except SomlensError:
            raise
        except _ZIP_FAULTS:
            raise SomlensError(f"the part {quoted(name)} is corrupt.") from None


@contextmanager
def opened_archive(path: Path) -> Iterator[Archive]:
    """Whatever goes wrong inside is put in one sentence about the file."""
    name = quoted(path.name)
    try:
        size = path.stat().st_size
        if not path.is_file():
            raise Unreadable("is a folder. Choose a file in it." if path.is_dir() else "is not a file.")
        if size > MAX_STUDY_BYTES:
            raise Unreadable(f"is too large: it has {_over(size, MAX_STUDY_BYTES)}.")
        if not _is_marked(path):
            raise Unreadable("is not a somlens study, or its start is damaged." if size else "is empty.")
        try:
            archive = ZipFile(path)
        except _ZIP_FAULTS:
            raise SomlensError("its end is missing or corrupt, as when a copy was cut short.") from None
        with archive:
            yield Archive(archive, size)
    except Unreadable as error:
        raise SomlensError(f"{name} {error}") from None
    except SomlensError as error:
        raise SomlensError(f"{name} is damaged: {error} Open another copy of it.") from None
    except FileNotFoundError:
        raise SomlensError(f"There is no file “{path}”.") from None
    except OSError as error:
        raise SomlensError(f"{name} cannot be read: {error.strerror or error}.") from None
    except MemoryError:
        raise SomlensError(f"There is not enough free memory to open {name}.") from None


def _array_shape(member: IO[bytes], kind: str) -> tuple[int, ...]:
    try:
        version = npy.read_magic(member)
        shape, by_columns, dtype = npy.read_array_header_1_0(member)
    except Exception:  # NumPy parses the header as Python, which can fail in any number of ways
        raise SomlensError("its header is corrupt.") from None
    if version != (1, 0) or by_columns or dtype.str != kind or min(shape, default=0) < 0:
        raise SomlensError(f"it is not an array of {kind} in row order.")
    return shape


def _pausing(parsed: dict[str, Any]) -> dict[str, Any]:
    """Without a call back into Python, the parser would hold up other threads until it had finished."""
    checkpoint()
    return parsed


def _refuse_constant(word: str) -> NoReturn:
    raise SomlensError(f"{_DOCUMENT} holds {word}.")


def _over(size: int, limit: int) -> str:
    return f"{size / 1e6:,.0f} MB, and the limit is {limit / 1e6:,.0f} MB"
