"""Saves that fail half way, and files that are not what they should be."""

import io
import random
import shutil
import struct
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

from somlens import SomlensError
from somlens.study.saved import load_study, save_study
from tests.study.saving import VERSION_1, Parts, contents

_SAVER = """
import sys
from somlens import SomlensError
from somlens.base.progress import watched
from somlens.study.saved import load_study, save_study
study = load_study(sys.argv[1])
"""
_PAUSING = """
def pause(label, done):
    if done > 0.8:
        print("writing", flush=True)
        sys.stdin.read()
with watched(pause):
    save_study(study, sys.argv[1])
"""
_FILLING = """
import resource
for room in (0, 100, 20_000, int(sys.argv[2]) - 2_000):
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.getrlimit(resource.RLIMIT_FSIZE)[1]))
    try:
        save_study(study, sys.argv[1])
    except SomlensError as error:
        print(error)
"""


@pytest.fixture
def path(tmp_path):
    return shutil.copy(VERSION_1, tmp_path / "saved.somlens")


def refusal(path):
    """The message, having checked that little memory went into finding it."""
    tracemalloc.start()
    try:
        with pytest.raises(SomlensError) as caught:
            load_study(path)
        assert tracemalloc.get_traced_memory()[1] < 5_000_000
    finally:
        tracemalloc.stop()
    assert path.name in str(caught.value)
    return str(caught.value)


def test_a_process_killed_in_mid_save_leaves_the_old_file_whole(path):
    command = [sys.executable, "-c", _SAVER + _PAUSING, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as saver:
        assert saver.stdout.readline() == "writing\n"
        saver.kill()
    (draft,) = set(path.parent.iterdir()) - {path}
    assert draft.stat().st_size
    assert path.read_bytes() == VERSION_1.read_bytes()


def test_a_full_disk_leaves_the_old_file_whole(path):
    pytest.importorskip("resource")
    command = [sys.executable, "-B", "-c", _SAVER + _FILLING, path, str(path.stat().st_size)]
    saver = subprocess.run(command, capture_output=True, text=True, check=True)
    assert (saver.stdout.count("Cannot write"), saver.stderr) == (4, "")
    assert path.read_bytes() == VERSION_1.read_bytes()
    assert list(path.parent.iterdir()) == [path]


def test_what_is_not_a_study_is_said_to_be_so(path, tmp_path):
    assert "no file" in refusal(tmp_path / "absent.somlens")
    assert "folder" in refusal(tmp_path)
    for content, words in [
        (b"", "empty"),
        (b"a,b\n", "not a somlens"),
        (path.read_bytes()[:-500], "cut short"),
    ]:
        path.write_bytes(content)
        assert words in refusal(path)
    with pytest.raises(SomlensError, match="Cannot write"):
        save_study(load_study(VERSION_1), tmp_path / "absent" / "saved.somlens")


def test_a_newer_format_asks_for_an_update(path):
    parts = Parts()
    parts.document = {"version": 99}
    assert "newer somlens" in refusal(parts.write(path))


def test_an_array_that_unpacks_to_far_more_is_not_unpacked(path):
    parts = Parts()
    parts.put(name := parts.document["cells"][0]["words"], np.zeros(30_000_000, np.uint8))
    assert "compressed" in refusal(parts.write(path, compressed=[name]))


def test_sizes_are_not_believed(path):
    parts, header = Parts(), io.BytesIO()
    np.lib.format.write_array_header_1_0(header, {"descr": "|u1", "fortran_order": False, "shape": (10**9,)})
    parts.members[name := parts.document["cells"][0]["words"]] = header.getvalue()
    assert "claims the shape" in refusal(parts.write(path))

    raw = bytearray(path.read_bytes())
    size = 10**9 + len(header.getvalue())
    struct.pack_into("<II", raw, raw.rindex(name.encode()) - 26, size, size)  # in the zip's directory
    path.write_bytes(raw)
    assert "more bytes than the file has" in refusal(path)

    parts.document["cells"][0]["rows"] = 100_000_000
    assert "limit" in refusal(parts.write(path))


@pytest.mark.parametrize("limit", ["MAX_STUDY_BYTES", "MAX_DOCUMENT_BYTES"])
def test_what_is_too_large_to_open_is_not_saved(limit, path, monkeypatch):
    study = load_study(path)
    monkeypatch.setattr(f"somlens.study.saved.archive.{limit}", 1_000)
    assert "too large" in refusal(path)
    with pytest.raises(SomlensError, match="too large"):
        save_study(study, path)


@pytest.mark.parametrize(
    ("place", "change", "words"),
    [
        ("map.weights", lambda weights: weights[1:], "shape"),
        ("map.weights", lambda weights: weights * np.nan, "missing values"),
        ("map.weights", lambda weights: weights + np.inf, "out of range"),
        ("map.weights", lambda weights: weights.astype(object), "not an array of"),
        ("map.rows", lambda rows: rows[1:], "does not match"),
        ("map.results.matches.best", lambda units: units + 12, "out of range"),
        ("map.results.importance", lambda order: order * 0, "twice"),
        ("map.results.clusters.units", lambda units: units * 2, "skips"),
        ("map.results.candidates.tree", lambda tree: tree[::-1].copy(), "not a tree"),
        ("selection.rows", lambda rows: rows + 40, "out of range"),
        ("selection.units", lambda units: units - 1, "out of range"),
    ],
)
def test_an_inconsistent_array_is_named(place, change, words, path):
    parts = Parts()
    name = parts.document
    for key in place.split("."):
        name = name[key]
    parts.put(name, change(parts.array(name)))
    message = refusal(parts.write(path))
    assert f"damaged: {place}" in message
    assert words in message


def test_damaged_bytes_are_refused_or_change_nothing(path):
    whole, expected, chance = path.read_bytes(), contents(load_study(path)), random.Random(0)
    directory = whole.index(b"PK\x01\x02")
    for attempt in range(200):
        start = chance.randrange(directory if attempt % 2 else 0, len(whole))
        size = chance.choice([1, 1, 4, 200])
        patch = chance.choice([chance.randbytes(size), bytes(size), b"\xff" * size, b""])
        path.write_bytes(whole[:start] + patch + whole[start + size :])
        try:
            study = load_study(path)
        except SomlensError:
            continue
        assert contents(study) == expected


def _slots(node):
    for key, value in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(value, dict | list):
            yield from _slots(value)


def test_a_wrong_value_anywhere_is_refused_or_gives_a_study_that_can_be_saved(path):
    chance = random.Random(0)
    values = [
        None,
        True,
        -1,
        0,
        1,
        7,
        10**400,
        1e308,
        5e-324,
        "",
        "x",
        "arrays/0.npy",
        [],
        [[]],
        [1],
        {},
        [{}],
    ]
    changes = [
        np.negative,
        np.zeros_like,
        np.ravel,
        np.flip,
        lambda array: array[:0],
        lambda array: array + 1,
    ]
    for _ in range(250):
        parts = Parts()
        node, key = chance.choice(list(_slots(parts.document)))
        if str(node[key]).startswith("arrays/") and chance.random() < 0.8:
            parts.put(node[key], chance.choice(changes)(parts.array(node[key])).copy())
        else:
            node[key] = chance.choice(values)
        try:
            study = load_study(parts.write(path))
        except SomlensError:
            continue
        save_study(study, path)
