import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import somlens
from somlens.study import findings
from somlens.study.results import result_tables, rows_table, summary
from tests.support import clustered, example


@pytest.fixture(scope="module")
def study():
    return somlens.analyze(example("penguins").excluding([0, 3, 9]), shape=(6, 4), resamples=2)


def test_every_input_row_has_its_nearest_unit_or_a_reason(study):
    tables, source = result_tables(study), pd.read_csv(somlens.example_path("penguins"))
    rows, names = tables["rows"], study.som.variable_names
    pd.testing.assert_frame_equal(rows[source.columns], source, check_dtype=False)
    assert rows["row"].tolist() == list(range(1, 345))
    reasons = {0: "excluded", 3: "excluded", 9: "excluded", 271: "no values"}
    assert rows["left_out"].dropna().to_dict() == reasons
    assert rows.loc[list(reasons), ["unit", "cluster", "error", "loss"]].isna().all(axis=None)

    used = rows[rows["left_out"].isna()]
    mean, deviation = used[names].mean(), used[names].std()
    scaled, weights = (used[names] - mean) / deviation, tables["scaled_weights"][names]
    distances = np.linalg.norm(scaled.to_numpy()[:, None] - weights.to_numpy(), axis=2)
    assert used["unit"].tolist() == distances.argmin(axis=1).tolist()
    np.testing.assert_allclose(used["error"], distances.min(axis=1))
    np.testing.assert_allclose(tables["weights"][names], weights * deviation + mean)

    units, loss = tables["units"], somlens.information_loss(scaled, weights)
    assert used["cluster"].tolist() == units["cluster"][used["unit"]].tolist()
    assert units["hits"][units["hits"] > 0].to_dict() == used["unit"].value_counts().to_dict()
    for frame, expected in ((used, loss.rows), (units, loss.units), (tables["variables"], loss.variables)):
        np.testing.assert_allclose(frame["loss"], expected, atol=1e-6)
        assert frame["loss_share"].sum() == pytest.approx(1)


def test_a_selection_is_those_lines_of_the_whole(study):
    expected = rows_table(study).iloc[[3, 5, 200]].reset_index(drop=True)
    pd.testing.assert_frame_equal(rows_table(study, np.array([3, 5, 200])), expected)
    assert rows_table(study, []).empty


def test_stability_appears_once_it_is_computed(study):
    other = study.with_settings(resamples=3)
    assert "stability" not in rows_table(other)
    assert somlens.results(other, stability=True)["rows"]["stability"].dropna().between(0, 1).all()


def test_the_users_namesakes_survive_beside_our_columns():
    frame = pd.DataFrame(clustered(60, 3), columns=["unit", "unit (input)", "error"])
    som = somlens.train(frame, shape=(3, 3))
    tables = somlens.results(som)
    rows = tables["rows"]
    assert rows.columns.is_unique
    assert rows["unit"].tolist() == som.best_units.tolist()
    np.testing.assert_array_equal(rows.iloc[:, :3], frame)
    assert tables["weights"]["unit"].tolist() == list(range(9))
    np.testing.assert_array_equal(tables["weights"].iloc[:, 1:], som.original_weights)


def test_an_out_of_date_study_is_described_as_it_was_trained(study):
    changed = replace(study, table=study.table.excluding([50])).with_settings(scaling="range", seed=4)
    assert changed.out_of_date
    assert summary(changed) == summary(study) == json.loads(json.dumps(summary(study), allow_nan=False))
    for name, frame in result_tables(changed).items():
        pd.testing.assert_frame_equal(frame, result_tables(study)[name])


def said(study):
    return " ".join(sentence for topic in findings.by_topic(study).values() for sentence in topic)


def test_findings_claim_groups_only_where_there_are_some(study):
    assert "separate groups" in said(study)
    cloud = said(somlens.analyze(np.random.default_rng(0).normal(size=(300, 4)), shape=(6, 5)))
    assert "one continuous cloud" in cloud
    assert "no evidence of groups" in cloud
    assert "separate groups" not in cloud


def test_findings_name_no_leader_among_noise_or_at_a_small_sigma(study):
    noise = somlens.analyze(np.random.default_rng(0).normal(size=(100, 50)), shape=(5, 4))
    assert "chance" in said(noise)
    assert "unreliable" in said(study.with_settings(sigma=0.05))
    assert "most information" not in said(noise) + said(study.with_settings(sigma=0.05))
    assert "most information" in said(study)
