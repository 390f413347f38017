"""The survival network: one hidden layer, Cox's partial likelihood and an L2 penalty."""

import numpy as np
from autograd.tracer import getval

from core.arrays import Floats, Integers
from core.cohort import TimeToEvent
from core.estimators.layers import Layer, adam, dense, project, random_layer, relu
from core.estimators.partial_likelihood import RiskSets

HIDDEN_UNITS = 100
BATCH = 1024  # a patient is compared with those in the same batch
FEWEST_STEPS, MOST_STEPS, PASSES = 60, 2000, 12
RATE = 0.03
SPREAD = 0.5


def fit_network(
    features: Floats, outcome: TimeToEvent, penalty: float, seed: int
) -> tuple[Layer, Layer]:
    """Minimise -log likelihood / events + penalty / 2 * |weights|^2."""
    random = np.random.default_rng(seed)
    batches = [
        (features[rows].astype(np.float32), outcome.event[rows], RiskSets(outcome[rows]))
        for rows in _batches(outcome, random)
    ]

    def loss(parameters: list[Floats], step: int) -> Floats:
        inputs, event, risk_sets = batches[step % len(batches)]
        weights, bias, read_out = parameters
        log_hazard = project(relu(dense(inputs, weights, bias)), read_out)
        # The likelihood's gradient is known, so this stands in for it with the same gradient.
        _, expected = risk_sets.evaluate(getval(log_hazard))
        return project(log_hazard, ((expected - event) / event.sum()).astype(np.float32))

    hidden = random_layer(features.shape[1], HIDDEN_UNITS, SPREAD, random)
    steps = int(np.clip(PASSES * len(batches), FEWEST_STEPS, MOST_STEPS))
    rates = RATE * (1 + np.cos(np.pi * np.arange(steps) / steps)) / 2
    start = [hidden.weights, hidden.bias, np.zeros(HIDDEN_UNITS, np.float32)]
    weights, bias, read_out = adam(loss, start, [penalty, 0.0, penalty], rates)
    return Layer(weights, bias), Layer(read_out[:, None], np.zeros(1, np.float32))


def _batches(outcome: TimeToEvent, random: np.random.Generator) -> list[Integers]:
    """Patients dealt out like cards, events first, so that every batch has its share of them."""
    count = max(1, min(round(len(outcome) / BATCH), outcome.events // 20))
    order = np.lexsort((random.random(len(outcome)), ~outcome.event))
    return [order[first::count] for first in range(count)]
