import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.prepare.blueprint import learn_blueprint
from core.problems import Refusal
from core.schema import Schema, Variable

SCHEMA = Schema(
    (
        Variable("Weight", "Weight"),
        Variable("Height", "Height"),
        Variable("Build", "Build", levels=("Short", "Middling", "Tall")),
        Variable("Smoker", "Smoker", levels=("No", "Yes")),
    )
)


def people(count=400, seed=0):
    random = np.random.default_rng(seed)
    height = random.normal(170, 10, count).round()
    weight = (height - 100 + random.normal(0, 3, count)).round(1)
    return np.c_[weight, height, np.digitize(height, [163, 177]), random.random(count) < 0.2]


def test_a_gap_is_estimated_from_the_patients_other_values():
    blueprint, _ = learn_blueprint(SCHEMA, people())
    filled = blueprint.fill(np.array([[np.nan, 185, np.nan, np.nan], [56, np.nan, np.nan, 1]]))
    assert filled[0] == pytest.approx([85, 185, 2, 0], abs=4) and filled[0, 2] == 2
    assert filled[1] == pytest.approx([56, 156, 0, 1], abs=4) and filled[1, 2] == 0
    assert filled[1, 1] % 1 == 0


@pytest.mark.parametrize(("from_others", "height"), [(False, 190), (True, np.nan)])
def test_the_fallback_is_the_median_and_the_commonest_level(from_others, height):
    cohort = people()
    blueprint, _ = learn_blueprint(SCHEMA, cohort, from_others)
    weight, _, build, smoker = blueprint.fill(np.array([[np.nan, height, np.nan, np.nan]]))[0]
    assert (weight, build, smoker) == (pytest.approx(np.median(cohort[:, 0]), abs=0.051), 1, 0)


@given(st.integers(0, 10_000))
def test_a_patient_is_prepared_alike_alone_in_a_batch_and_with_the_estimate_typed(seed):
    cohort = people(60, seed)
    cohort[np.random.default_rng(seed).random(cohort.shape) < 0.25] = np.nan
    blueprint, _ = learn_blueprint(SCHEMA, cohort)
    together = blueprint.design(cohort)
    assert np.isfinite(together).all()
    assert np.array_equal(together, np.vstack([blueprint.design(row[None]) for row in cohort]))
    assert np.array_equal(together, blueprint.design(blueprint.fill(cohort)))


def test_constant_empty_and_copied_columns_are_left_out_and_named():
    schema = Schema(tuple(Variable(name, name) for name in "ABCD"))
    values = np.c_[np.arange(30.0), np.ones(30), np.full(30, np.nan), np.arange(30.0)]
    blueprint, left_out = learn_blueprint(schema, values)
    assert left_out == {"B": "the same for everyone", "C": "empty", "D": 'a copy of "A"'}
    assert blueprint.design(values).shape == (30, 1)
    with pytest.raises(Refusal, match="No predictor varies"):
        learn_blueprint(Schema(schema.variables[1:3]), values[:, 1:3])


def test_a_value_beyond_the_training_range_counts_as_its_end():
    cohort = people()
    blueprint, _ = learn_blueprint(SCHEMA, cohort)
    design = blueprint.design(np.array([[70, 260, 2, 0], [70, cohort[:, 1].max(), 2, 0]]))
    assert np.array_equal(design[0], design[1])
