"""Random tables in random conventions come back as they were, and random bytes give no traceback."""

import csv
import io
from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from somlens.base.errors import SomlensError
from somlens.tables.describe import describe
from tests.tables.reading import cells, read

NAMES = ["Oslo", "São Paulo", "Korea, Rep.", 'The "Rock"', "a;b", "Côte d'Ivoire", "Plot 7", "Perú"]
HUNDREDTHS = st.integers(-(10**8), 10**8)


@given(
    rows=st.integers(2, 5).flatmap(
        lambda width: st.lists(st.lists(HUNDREDTHS, min_size=width, max_size=width), min_size=3, max_size=8)
    ),
    separator=st.sampled_from(",;\t| "),
    marks=st.sampled_from([(".", ""), (",", ""), (".", ","), (",", "."), (",", "\u00a0"), (".", "'")]),
    minus=st.sampled_from("-−"),
    missing=st.sampled_from(["NA", "?", "n/a", "-"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    above=st.sampled_from([[], ["Survey of 2024", ""], ["# exported"]]),
    below=st.sampled_from([[], [""], ["", "Source: a survey"]]),
)
def test_round_trip(rows, separator, marks, minus, missing, line_end, encoding, quoting, above, below):
    values = [[hundredths / 100 for hundredths in row] for row in rows]
    values[1][0] = None
    convention = str.maketrans({".": marks[0], ",": marks[1], "-": minus})
    headings = [f"v{place}" for place in range(len(rows[0]))]
    stream = io.StringIO(newline="")
    stream.writelines(line + line_end for line in above)
    writer = csv.writer(stream, delimiter=separator, lineterminator=line_end, quoting=quoting)
    writer.writerow(["name", *headings])
    for name, row in zip(NAMES, values, strict=False):
        writer.writerow([name, *(missing if x is None else f"{x:,.2f}".translate(convention) for x in row)])
    stream.writelines(line + line_end for line in below)

    table = read(stream.getvalue().encode(encoding))
    assert list(table.frame) == ["name", *headings]
    assert cells(table, "name") == NAMES[: len(rows)]
    assert [cells(table, name) for name in headings] == [list(each) for each in zip(*values, strict=True)]


SCRAPS = [
    *",,,;\t \n\n\n\r\"'#.-%<(é\0",
    "1",
    "25",
    "1,234",
    "0.5",
    "1e308",
    "x",
    "y",
    "NA",
    "Total",
    "id",
    "2020",
]


@given(
    content=st.binary(max_size=200)
    | st.binary(max_size=50).map(b"PK\x03\x04".__add__)
    | st.lists(st.sampled_from(SCRAPS), min_size=5, max_size=60).map("".join),
    header=st.none() | st.integers(0, 3),
)
def test_anything_gives_a_table_or_a_message(content, header):
    with suppress(SomlensError):
        describe(read(content, header=header))
