"""Summary rows are skipped, and rows that are only named like one are kept."""

import numpy as np
import pytest

from tests.tables.reading import cells, read, said

VALUES = np.random.default_rng(0).normal([50, 20], [4, 2], (60, 2)).round(1)
MEAN, SD = VALUES.mean(axis=0), VALUES.std(axis=0, ddof=1)


def line(label, values):
    return f"{label},{','.join(f'{value:.2f}' for value in values)}\n"


TABLE = "name,a,b\n" + "".join(line(f"n{row}", values) for row, values in enumerate(VALUES))
SUMMARIES = {
    "Class average": MEAN,
    "Mean (all)": MEAN.round(),
    "Total": [VALUES[:, 0].sum(), MEAN[1]],
    "Max": VALUES.max(axis=0),
    "N": [60, 60],
    "SEM": SD / 60**0.5,
    "Std. Dev.": SD,
    "Standard deviation": SD,
    "CV (%)": 100 * SD / MEAN,
    "Variance": SD**2,
}


@pytest.mark.parametrize("above", ["", "\n", line("Mean", MEAN)])
@pytest.mark.parametrize("label", SUMMARIES)
def test_summaries_are_skipped(label, above):
    table = read(TABLE + above + line(label, SUMMARIES[label]))
    assert (len(table.frame), table.doubts) == (60, ())
    assert label in said(table)


@pytest.mark.parametrize("block", ["{mean}{other}", "\n{other}{mean}"])
def test_unknown_label_in_a_block_is_a_doubt(block):
    table = read(TABLE + block.format(mean=line("Mean", MEAN), other=line("Skew", [0.1, 0.3])))
    assert cells(table, "name")[-2:] == ["n59", "Skew"]
    assert "“Skew”" in table.doubts[0]


@pytest.mark.parametrize(
    "text",
    [
        "name,a,b\nAnn,10,20\nBob,50,22\nCy,30,18\nMax,30,20\n",
        "name,a,b,c\nAnn,0,1,0\nBob,1,1,1\nCy,0,0,0\nMin,1,0,1\n",
        "name,town\nAnn,Oslo\nBob,Rome\nCy,Lima\nMax,Bern\n",
        TABLE + "SE,51,19\nSI,48,22\nSK,47,21\n",
    ],
)
def test_names_are_data(text):
    table = read(text)
    assert (len(table.frame), table.notes) == (text.count("\n") - 1, ())


@pytest.mark.parametrize(
    "text",
    [
        "name,a,b\nA,10,20\nB,11,21\nTotal,60,19\n",
        "name,a,b\nAnn,10,20\nBob,50,22\nCy,30,18\nMax,50,22\n",
        "name,a,b\n" + "".join(f"n{row},{row % 2},{row // 2 % 2}\n" for row in range(90)) + "Min,0,0\n",
        TABLE + line("Mean", VALUES.max(axis=0)),
    ],
)
def test_unclear_rows_are_kept_with_a_doubt(text):
    table = read(text)
    assert (len(table.frame), len(table.doubts)) == (text.count("\n") - 1, 1)


def test_person_called_max_above_the_total():
    table = read("name,a,b\nAnn,10,20\nBob,50,22\nCy,30,18\nMax,20,21\nTotal,110,81\n")
    assert (cells(table, "name"), table.doubts) == (["Ann", "Bob", "Cy", "Max"], ())
