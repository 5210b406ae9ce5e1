from threading import Event

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from somlens.base.blocks import over_blocks
from somlens.base.progress import Cancelled, each, stage, watched


def test_blocks_cover_the_rows_in_order():
    blocks = list(over_blocks(lambda block: range(1001)[block], 1001, 100))
    assert [row for block in blocks for row in block] == list(range(1001))
    assert max(map(len, blocks)) <= 100


def test_cancelling_leaves_the_remaining_blocks_undone():
    stop, done = Event(), []
    with watched(lambda label, fraction: stop.set(), stop), pytest.raises(Cancelled):
        list(over_blocks(done.append, 1000, 1))
    assert 0 < len(done) < 50


def test_nested_stages_fill_one_bar_under_the_outer_label():
    seen = []
    with watched(lambda *report: seen.append(report)), stage("Outer", 0.5, 1):
        each(lambda _: list(over_blocks(str, 10, 5)), "ab", "Inner")
    labels, fractions = zip(*seen, strict=True)
    assert set(labels) == {"Outer"}
    assert list(fractions) == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0.5, 1)


def test_blas_has_one_thread_during_the_work_and_its_own_number_after():
    def threads(_=None):
        return [library["num_threads"] for library in threadpool_info() if library["user_api"] == "blas"]

    with threadpool_limits(2):
        before = threads()
        assert all(1 in during for during in over_blocks(threads, 2, 1))
        assert threads() == before
