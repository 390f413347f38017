"""Layers and the optimiser for neural networks, differentiated by autograd."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from autograd import grad
from autograd.extend import defvjp, primitive

from core.arrays import Floats
from core.estimators.compiled import kernel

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


@primitive
def project(inputs: Floats, direction: Floats) -> Floats:
    """A matrix or a vector, times a vector."""
    return inputs @ direction


defvjp(
    project,
    lambda _, inputs, direction: lambda slope: np.multiply.outer(slope, direction),
    lambda _, inputs, direction: lambda slope: np.dot(slope, inputs),
)
defvjp(
    dense,
    lambda _, inputs, weights, bias: lambda slope: np.dot(slope, weights.T),
    lambda _, inputs, weights, bias: lambda slope: inputs.T @ slope,
    lambda _, inputs, weights, bias: lambda slope: np.ones(len(slope), slope.dtype) @ slope,
)
defvjp(relu, lambda _, inputs: lambda slope: slope * (inputs > 0))


def adam(
    loss: Callable[[list[Floats], int], Floats],
    start: Sequence[Floats],
    penalties: Sequence[float],
    rates: Floats,
) -> list[Floats]:
    """Minimise loss(parameters, step) + penalty / 2 * |parameter|^2, one step for each rate."""
    parameters = [each.copy() for each in start]
    means, squares = ([np.zeros(each.size, each.dtype) for each in start] for _ in range(2))
    gradient, (fast, slow) = grad(loss), ADAM_DECAYS
    for step, rate in enumerate(rates.tolist()):
        size = rate * (1 - slow ** (step + 1)) ** 0.5 / (1 - fast ** (step + 1))
        for parameter, slope, mean, square, penalty in zip(
            parameters, gradient(parameters, step), means, squares, penalties, strict=True
        ):
            _adam_step(parameter.ravel(), slope.ravel(), mean, square, penalty, size)
    return parameters


@kernel
def _adam_step(
    parameter: Floats, slope: Floats, mean: Floats, square: Floats, penalty: float, size: float
) -> None:
    fast, slow = np.float32(1 - ADAM_DECAYS[0]), np.float32(1 - ADAM_DECAYS[1])
    for k in range(len(parameter)):
        pull = slope[k] + np.float32(penalty) * parameter[k]
        mean[k] += fast * (pull - mean[k])
        square[k] += slow * (pull * pull - square[k])
        parameter[k] -= np.float32(size) * mean[k] / (np.sqrt(square[k]) + np.float32(1e-8))
