"""The middle of a long file takes a quick path, which must read just as the careful one does."""

from threading import Event

import pytest

from somlens.base.errors import SomlensError
from somlens.base.progress import Cancelled, watched
from somlens.tables import text_files
from tests.tables.reading import read

ODD_LINES = [
    *("a,NA,?,y", "NA,1,2,n", "a,<0.1,2,y", "a,lost,2,y", "a,True,2,y", "a,inf,2,y", 'a,"1,5",2,y', "a,1,2"),
    *('a,1,"1,234",y', '"a,\nb",1,2,y', '5" a,1,2,y', "a, 1.5 , 2,y", "a,1,99999999999999999999,y"),
    *("", ",,,", '"","","",""', " , , , ", "?,?,?,?", "# a,1,2,y", "name,x,count,ok", "Part two"),
    *("a,1,2,y,", "a,1,2,y,5", "a,1,2,y,5\na,1,2", '"a,1,2,y', "a,1,2,y\ra,3,4,n", "é,1,2,y"),
]


def long_text(odd="a,1,2,y"):
    lines = [f"r{row},{row / 8},{row * 7 % 100},{'yn'[row % 2]}" for row in range(400)]
    return "\n".join(["name,x,count,ok", *lines[:250], odd, *lines[250:], ""])


def outcome(text):
    try:
        table = read(text)
    except SomlensError as error:
        return str(error)
    return table.frame.to_csv(), table.columns, table.notes


def use_small_blocks(monkeypatch):
    monkeypatch.setattr(text_files, "BLOCK_BYTES", 1500)
    monkeypatch.setattr(text_files, "END_BYTES", 300)


@pytest.mark.parametrize("convention", [{}, {",": ";", ".": ",", "\n": "\r\n"}, {",": " "}], ids=str)
@pytest.mark.parametrize("odd", ODD_LINES)
def test_blocks_read_like_lines(odd, convention, monkeypatch):
    text = long_text(odd).translate(str.maketrans(convention))
    careful = outcome(text)
    use_small_blocks(monkeypatch)
    assert outcome(text) == careful


def test_column_that_only_starts_with_numbers_keeps_its_text(monkeypatch):
    use_small_blocks(monkeypatch)
    codes = [f"{row}.50" if row < 400 else f"code {row}" for row in range(1000)]
    table = read("x,code\n" + "".join(f"0.5,{code}\n" for code in codes))
    assert table.frame["code"].tolist() == codes


def test_late_letters_decide_the_encoding():
    rows = "a,1.5\n" * 400_000
    assert read(f"name,x\n{rows}Curaçao,2\n".encode()).frame["name"].iloc[-1] == "Curaçao"


def test_progress_and_cancel(monkeypatch):
    use_small_blocks(monkeypatch)
    fractions, cancelled = [], Event()
    with watched(lambda label, fraction: fractions.append(fraction)):
        read(long_text())
    assert fractions == sorted(fractions)
    assert len(set(fractions)) > 5
    with pytest.raises(Cancelled), watched(lambda _, done: done > 0.1 and cancelled.set(), cancelled):
        read(long_text())


def test_late_long_number_keeps_its_digits(monkeypatch):
    use_small_blocks(monkeypatch)
    table = read(long_text("a,1,1234567890123456789,y"))
    assert table.frame["count"][250] == "1234567890123456789"
    assert table.doubts
