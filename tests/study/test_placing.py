import numpy as np
import pandas as pd
import pytest

import somlens
from somlens import SomlensError
from somlens.maps.settings import MapSettings
from somlens.study.placing import place, read_for_placing
from somlens.study.saved import load_study, save_study
from somlens.study.study import Study, Trained, train_map, warmed
from somlens.tables.read import as_table
from tests.support import clustered, example

HEADER = "mass,lead,smoker,grade,answer\n"


def study_of(table, **settings):
    table, training = as_table(table), MapSettings(**settings)
    return Study(table, training).with_map(train_map(table, training))


@pytest.fixture(scope="module")
def penguins():
    return study_of(example("penguins"))


@pytest.fixture(scope="module")
def survey(tmp_path_factory):
    """A logarithm, a missing marker, yes and no, and categories that can look like numbers or answers."""
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "mass": random.uniform(1, 100, 90).round(2),
            "lead": np.where(np.arange(90) % 9, random.uniform(0, 5, 90).round(2), -999),
            "smoker": random.choice(["yes", "no"], 90),
            "grade": random.choice(["01", "Low", "Mid", "High", "Top", "None"], 90),
            "answer": random.choice(["Yes", "No", "Maybe"], 90),
        }
    )
    path = tmp_path_factory.mktemp("survey") / "survey.csv"
    frame.to_csv(path, index=False)
    table = somlens.read_table(path, missing=["-999"], detection_limit="limit")
    table = table.with_columns(["grade", "answer"], role="variable").with_columns("mass", transform="log10")
    return study_of(table, shape=(4, 4))


@pytest.fixture
def placed(survey, tmp_path):
    def placed(*lines, **overrides):
        (tmp_path / "new.csv").write_text(HEADER + "\n".join(lines) + "\n")
        return place(survey, read_for_placing(survey, tmp_path / "new.csv", **overrides))

    return placed


def original(placement, row=0):
    """What the map saw of a row: each number in its own units, and the categories that it has."""
    som = placement.som
    values = dict(zip(som.variable_names, som.prepared.original(som.data)[row].round(9), strict=True))
    return {name: value for name, value in values.items() if value == value and (value or "=" not in name)}


def test_new_rows_get_the_stored_scaling_and_their_nearest_unit():
    data = clustered(260, 4, missing=0.1) * [1, 10, 100, 0.01]
    old, new = data[:200], data[200:] * 1.1
    study = study_of(old)
    scaled = (new - np.nanmean(old, axis=0)) / np.nanstd(old, axis=0, ddof=1)
    distances = np.sqrt(np.nansum((scaled[:, None] - study.som.weights) ** 2, axis=2))
    frame = place(study, new).frame
    assert frame["unit"].tolist() == distances.argmin(axis=1).tolist()
    assert frame["error"].to_numpy() == pytest.approx(distances.min(axis=1))
    assert frame["cluster"].tolist() == study.clusters.get().units[distances.argmin(axis=1)].tolist()


def test_every_row_comes_back_in_order_with_its_own_columns(penguins):
    table = penguins.table
    placement = place(penguins, table.excluding([0]))
    frame = placement.frame
    assert list(frame) == [*table.frame, "unit", "cluster", "error", "poor_fit", "note"]
    assert frame[list(table.frame)].equals(table.frame)
    assert frame["unit"].fillna(-1).tolist() == [-1, *penguins.som.row_units[1:]]
    assert frame["note"].dropna().tolist() == ["Not placed: excluded.", *2 * ["Not placed: no values."]]
    assert frame["poor_fit"].sum() <= 0.01 * len(frame)
    assert placement.som.row_units.tolist() == frame["unit"].fillna(-1).tolist()


def test_the_adopted_map_is_the_one_that_is_used(penguins):
    enhanced = penguins.enhanced.get()
    warmed(enhanced.analysis)
    frame = place(penguins.adopting(enhanced), penguins.table).frame
    assert frame["unit"].fillna(-1).tolist() == enhanced.analysis.som.row_units.tolist()


def test_columns_are_matched_by_name_in_any_order_and_spelling(penguins):
    frame = penguins.table.frame.iloc[:3, ::-1].rename(columns={"body_mass_g": "Body Mass G"})
    placement = place(penguins, frame.assign(unit="kg", extra=0.5))
    assert placement.frame["unit"].tolist() == penguins.som.best_units[:3].tolist()
    assert placement.frame["unit (input)"].tolist() == 3 * ["kg"]
    assert placement.som.table.named("variable")[::-1] == penguins.som.variable_names
    assert any("Body Mass G" in note for note in placement.notes)


def test_a_missing_or_unclear_column_is_named(penguins):
    frame = penguins.table.frame.drop(columns="body_mass_g")
    with pytest.raises(SomlensError, match="no column “body_mass_g”"):
        place(penguins, frame)
    with pytest.raises(SomlensError, match="unclear"):
        place(penguins, frame.assign(BODY_MASS_G=1.5, Body_mass_g=2.5))
    with pytest.raises(SomlensError, match="no map yet"):
        place(Study(penguins.table), frame)


@pytest.mark.parametrize("wild", [-1e12, 1e300])
def test_a_wild_row_does_not_move_another(penguins, wild):
    frame = penguins.table.frame.iloc[[0, 200]].copy()
    frame.iloc[0, 2] = wild
    result = place(penguins, frame).frame
    assert result["unit"][1] == penguins.som.row_units[200]
    assert result["poor_fit"][0] if wild < 0 else "too large" in result["note"][0]


@pytest.mark.parametrize("missing", [0.0, 0.5])
def test_strangers_are_flagged_and_ordinary_rows_seldom_are(missing):
    study = study_of(clustered(4_000, 12)[:3_000], shape=(10, 10))
    ordinary = clustered(4_000, 12)[3_000:]
    ordinary[:, 1:][np.random.default_rng(1).random((1_000, 11)) < missing] = np.nan
    strangers = ordinary + np.random.default_rng(2).choice([-3, 3], ordinary.shape)
    assert place(study, ordinary).frame["poor_fit"].mean() < 0.04
    assert place(study, strangers).frame["poor_fit"].mean() > 0.9


def test_one_row_is_enough_however_its_cells_are_typed(placed):
    placement = placed("10,2.5,no,01,No")
    assert original(placement) == {"mass": 10, "lead": 2.5, "smoker": 0, "grade = 01": 1, "answer = No": 1}
    assert placement.frame["note"].isna().all()
    assert original(placed("10,2.5,1,LOW,yes")).keys() >= {"grade = Low", "answer = Yes"}


def test_the_studys_markers_and_detection_limit_are_used(placed):
    placement = placed("10,-999,no,Low,Maybe", "10,<0.5,no,Low,Maybe")
    assert "lead" not in original(placement, 0)
    assert original(placement, 1)["lead"] == 0.5
    assert original(placed("10,<0.5,no,Low,Maybe", detection_limit="half"))["lead"] == 0.25


def test_numbers_and_answers_are_found_in_columns_that_became_text(placed):
    placement = placed("10,<0.5,yes,Low,Maybe", "10,lost,unsure,Low,Maybe", "10,spilt,no,Low,Maybe")
    assert original(placement).items() >= {("lead", 0.5), ("smoker", 1)}
    assert "“lost” is not a number; smoker: “unsure” is neither yes nor no" in placement.frame["note"][1]


def test_unusable_cells_are_reported_row_by_row(placed):
    placement = placed("-5,1.5,no,Low,Maybe", "10,1.5,no,Odd,Maybe", "0,,,Odd,", "10,1.5,no,Low,Maybe")
    frame = placement.frame
    assert frame["unit"].notna().tolist() == [True, True, False, True]
    assert "mass: “-5” is outside the range of the log10 transform" in frame["note"][0]
    assert "grade: “Odd” is not one of the map's categories" in frame["note"][1]
    assert frame["note"][2].startswith("Not placed. mass")
    assert pd.isna(frame["note"][3])
    assert frame["mass"].tolist() == [-5, 10, 0, 10]


def test_a_word_for_no_is_not_a_zero(placed):
    assert "lead: “no” is not a number" in placed("10,no,no,Low,Maybe").frame["note"][0]


def test_a_category_that_was_read_as_missing_is_pointed_out(placed):
    assert any("“None”" in note for note in placed("10,1.5,no,None,Maybe").notes)


def test_no_row_may_be_placeable(placed):
    placement = placed("-1,,,Odd,")
    assert placement.som is None
    assert placement.frame[["unit", "cluster", "error", "poor_fit"]].isna().all(axis=None)


def test_numbers_as_column_names_are_still_a_header(tmp_path):
    frame = pd.DataFrame(clustered(40, 3), columns=["0.5", "7.25", "1.5"])
    frame.to_csv(tmp_path / "old.csv", index=False)
    frame[:1].to_csv(tmp_path / "new.csv", index=False)
    study = study_of(somlens.read_table(tmp_path / "old.csv", header=1))
    frame = place(study, read_for_placing(study, tmp_path / "new.csv")).frame
    assert frame["unit"].tolist() == [study.som.best_units[0]]


def test_the_placed_rows_can_be_a_study_of_their_own(placed, tmp_path):
    som = placed("-5,1.5,no,01,No", "10,1.5,no,01,No", "0,,,,").som
    save_study(Study(som.table).with_map(Trained.ready(som, som.settings)), tmp_path / "new.somlens")
    assert np.array_equal(load_study(tmp_path / "new.somlens").som.data, som.data, equal_nan=True)


def test_a_row_with_gaps_says_what_it_lacks(penguins):
    rows = penguins.table.frame.head(3).copy()
    rows.loc[0, "body_mass_g"] = rows.loc[1, ["bill_depth_mm", "body_mass_g"]] = np.nan
    assert place(penguins, rows).frame["note"].fillna("").tolist() == [
        "Placed without “body_mass_g”.",
        "Placed without “bill_depth_mm” and 1 more.",
        "",
    ]


def test_an_open_decimal_mark_is_the_one_of_the_maps_table(tmp_path):
    lines = [f"{20 + row}.{100 + 7 * row}\t{row % 5}\n" for row in range(40)]
    (tmp_path / "all.csv").write_text("people\tgrade\n" + "".join(lines))
    (tmp_path / "new.csv").write_text("people\tgrade\n" + "".join(lines[30:33]))
    study = study_of(somlens.read_table(tmp_path / "all.csv", decimal=","))
    placed = somlens.place(study, tmp_path / "new.csv").frame
    assert placed["people"].tolist() == [50310, 51317, 52324]
    assert placed["unit"].tolist() == study.som.best_units[30:33].tolist()


@pytest.mark.parametrize("order", [1, -1])
def test_percentages_agree_between_text_and_workbooks(tmp_path, order):
    frame = pd.DataFrame({"share": np.arange(60) * 37 % 97, "size": np.arange(60) % 7 + 0.5})
    frame.assign(share=[f"{each}%" for each in frame["share"]]).to_csv(tmp_path / "a.csv", index=False)
    frame.assign(share=frame["share"] / 100).to_excel(tmp_path / "a.xlsx", index=False, engine="openpyxl")
    trained, new = [tmp_path / "a.csv", tmp_path / "a.xlsx"][::order]
    study = study_of(somlens.read_table(trained))
    placed = somlens.place(study, new)
    assert placed.frame["unit"].tolist() == study.som.best_units.tolist()
    assert any("“share” was turned into" in note for note in placed.notes)


def test_results_line_up_with_a_shuffled_dataframe(penguins, tmp_path):
    rows = penguins.table.frame.iloc[[50, 2, 70]]
    rows = rows.assign(unit=somlens.place(penguins, rows).frame["unit"])
    assert rows["unit"].tolist() == penguins.som.row_units[[50, 2, 70]].tolist()
    somlens.save_table(rows.groupby("species")[["unit"]].count(), tmp_path / "counts.csv")
    assert pd.read_csv(tmp_path / "counts.csv").to_dict("records") == [{"species": "Adelie", "unit": 3}]
