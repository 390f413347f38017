"""Layers and the optimiser for neural networks, differentiated by autograd."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from autograd import grad
from autograd.extend import defvjp, primitive

from core.arrays import Floats

ADAM_DECAYS = 0.9, 0.99


@dataclass(frozen=True)
class Layer:
    weights: Floats  # inputs x outputs
    bias: Floats


def random_layer(inputs: int, outputs: int, spread: float, random: np.random.Generator) -> Layer:
    weights = random.normal(0, spread / np.sqrt(inputs), (inputs, outputs))
    return Layer(weights.astype(np.float32), random.normal(0, spread, outputs).astype(np.float32))


# Each layer is one step for autograd, whose own rules for these take several times as long.
@primitive
def dense(inputs: Floats, weights: Floats, bias: Floats) -> Floats:
    outputs = inputs @ weights
    outputs += bias
    return outputs


@primitive
def relu(inputs: Floats) -> Floats:
    return inputs * (inputs > 0)


defvjp(
    dense,
    lambda _, inputs, weights, bias: lambda slope: np.dot(slope, weights.T),
    lambda _, inputs, weights, bias: lambda slope: inputs.T @ slope,
    lambda _, inputs, weights, bias: lambda slope: np.ones(len(slope), slope.dtype) @ slope,
)
defvjp(relu, lambda _, inputs: lambda slope: slope * (inputs > 0))


def adam(
    loss: Callable[[list[Floats], int], float],
    start: Sequence[Floats],
    penalties: Sequence[float],
    rates: Floats,
) -> list[Floats]:
    """Minimise loss(parameters, step) + penalty / 2 * |parameter|^2, one step for each rate."""
    parameters = [each.copy() for each in start]
    means = [np.zeros_like(each) for each in start]
    squares = [np.zeros_like(each) for each in start]
    gradient, (fast, slow) = grad(loss), ADAM_DECAYS
    for step, rate in enumerate(rates.tolist()):
        size = rate * (1 - slow ** (step + 1)) ** 0.5 / (1 - fast ** (step + 1))
        for parameter, slope, penalty, mean, square in zip(
            parameters, gradient(parameters, step), penalties, means, squares, strict=True
        ):
            slope = slope + penalty * parameter
            mean += (1 - fast) * (slope - mean)
            square += (1 - slow) * (slope * slope - square)
            parameter -= size * mean / (np.sqrt(square) + 1e-8)
    return parameters
