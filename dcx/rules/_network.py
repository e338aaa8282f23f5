"""The two-layer sigmoid network, with many folds trained side by side.

Each *lane* of a value belongs to one network in training. Lanes never mix, and a point that a fold
leaves out adds exactly zero, so a fold gets the same weights, bit for bit, as a separate fit to
its points.

A network's weights are one vector: for each hidden unit, a weight for each variable and then its
bias; after those, the output's weight for each hidden unit; and last, the output's bias.
"""

from typing import Any, NamedTuple

import numpy as np

from dcx._engine import lanes
from dcx._engine.checks import Array, Seed, check_count, check_positive
from dcx._engine.compiling import compiled
from dcx._engine.lanes import load, store, where
from dcx._engine.rule import Rule, State, for_each_query, in_sorted_order, lone_class, packed
from dcx.rules._scaling import centres_and_spreads

SATURATED = 4.97  # where the ratio in `_centred_sigmoid` reaches ½

# Rprop's steps
FIRST_STEP = 0.1
LEAST_STEP = 1e-6
MOST_STEP = 1.0
GROWTH = 1.2
SHRINKAGE = 0.5


class _Folds(NamedTuple):
    """The training sets, one in each lane."""

    inputs: Array  # (variables, n), standardised
    targets: Array  # (n,), of ±½
    counts: Array  # (n,)


class _Networks(NamedTuple):
    """The networks in training, one in each lane."""

    weights: Array
    gradient: Array  # this and the next two have the shape of the weights
    last_gradient: Array
    steps: Array
    units: Array  # (hidden, n): each unit's activation, and on the way back its error
    output: Array  # (n,): the output's sum, and on the way back its error


@compiled(inline="always")
def _centred_sigmoid(t: Any) -> Any:
    """The logistic function less ½, within 1e-4, by a ratio of polynomials."""
    x = min(max(0.5 * t, -SATURATED), SATURATED)
    xx = x * x
    above = 135135 + xx * (17325 + xx * (378 + xx))
    below = 270270 + xx * (124740 + xx * (6300 + xx * 56))
    return x * above / below


@compiled(inline="always")
def _forward(inputs: Array, weights: Array, units: Array, output: Array) -> None:
    """Write the hidden units' activations and the output's sum at every point.

    The loops over points are innermost, so that no sigmoid waits for another.
    """
    variables, n = inputs.shape
    hidden = len(units)
    first_outer = hidden * (variables + 1)
    output_bias = load(weights[-1])
    for i in range(n):
        store(output[i], output_bias)
    for h in range(hidden):
        first = h * (variables + 1)
        for axis in range(variables):
            weight = load(weights[first + axis])
            for i in range(n):
                total = weight * load(inputs[axis, i])
                if axis > 0:
                    total += load(units[h, i])
                store(units[h, i], total)
        bias = load(weights[first + variables])
        outer_weight = load(weights[first_outer + h])
        for i in range(n):
            activation = _centred_sigmoid(load(units[h, i]) + bias)
            store(units[h, i], activation)
            store(output[i], load(output[i]) + outer_weight * activation)


@compiled(inline="always")
def _backward(folds: _Folds, weights: Array, units: Array, output: Array, gradient: Array) -> None:
    """Add the cross-entropy's gradient to `gradient`, using up what `_forward` wrote."""
    inputs, targets, counts = folds
    variables, n = inputs.shape
    hidden = len(units)
    first_outer = hidden * (variables + 1)
    slope = load(gradient[-1])
    for i in range(n):
        error = (_centred_sigmoid(load(output[i])) - load(targets[i])) * load(counts[i])
        store(output[i], error)
        slope += error
    store(gradient[-1], slope)

    for h in range(hidden):
        first = h * (variables + 1)
        outer_weight = load(weights[first_outer + h])
        outer_slope = load(gradient[first_outer + h])
        bias_slope = load(gradient[first + variables])
        for i in range(n):
            activation = load(units[h, i])
            error = load(output[i])
            unit_error = error * outer_weight * (0.25 - activation * activation)
            store(units[h, i], unit_error)
            outer_slope += error * activation
            bias_slope += unit_error
        store(gradient[first_outer + h], outer_slope)
        store(gradient[first + variables], bias_slope)
        for axis in range(variables):
            slope = load(gradient[first + axis])
            for i in range(n):
                slope += load(units[h, i]) * load(inputs[axis, i])
            store(gradient[first + axis], slope)


@compiled()
def _rprop(folds: _Folds, networks: _Networks, epochs: int, decay: float) -> None:
    """Move each weight downhill by its own step, which grows until the slope changes sign."""
    weights, gradient, last_gradient, steps, units, output = networks
    for _ in range(epochs):
        for j in range(len(weights)):
            store(gradient[j], decay * load(weights[j]))
        _forward(folds.inputs, weights, units, output)
        _backward(folds, weights, units, output, gradient)
        for j in range(len(weights)):
            slope = load(gradient[j])
            agreement = slope * load(last_gradient[j])
            overshot = agreement < 0
            factor = where(agreement > 0, GROWTH, 1)
            factor = where(overshot, SHRINKAGE, factor)
            step = min(max(load(steps[j]) * factor, LEAST_STEP), MOST_STEP)
            slope = where(overshot, 0, slope)  # the weight rests for an epoch
            sign = where(slope > 0, 1, 0) - where(slope < 0, 1, 0)
            store(steps[j], step)
            store(last_gradient[j], slope)
            store(weights[j], load(weights[j]) - step * sign)


@compiled(error_model="numpy")
def _lay_out(
    X: Array, y: Array, counts: Array, scales: tuple[Array, Array], first: int, out: _Folds
) -> None:
    """Give a lane each to the folds from number `first` on, as far as both last.

    The folds are numbered through all the samples, and `out` holds views from `lanes.numbers`.
    """
    centres, spreads = scales
    samples, folds, _ = counts.shape
    variables, n, width = out.inputs.shape
    for lane in range(min(width, samples * folds - first)):
        s, f = divmod(first + lane, folds)
        for i in range(n):
            out.targets[i, lane] = y[s, i] - 0.5
            out.counts[i, lane] = counts[s, f, i]
        for axis in range(variables):
            for i in range(n):
                standardised = (X[s, i, axis] - centres[s, f, axis]) / spreads[s, f, axis]
                # A point that is left out could be far enough away to overflow.
                out.inputs[axis, i, lane] = standardised if counts[s, f, i] else 1


class NeuralNet(Rule):
    r"""One hidden layer of sigmoid units: the score is :math:`c_0 + \sum_i c_i \sigma(\psi_i(x))`.

    Inputs are standardised. Training minimises the summed cross-entropy plus
    ``decay / 2`` times the squared weights, by `epochs` steps of resilient backpropagation
    (Rprop) from random weights. Like any such search it can end in a local minimum.
    Row order does not matter. A constant column is ignored, but changes the starting weights.

    Examples
    --------
    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> NeuralNet(hidden=3).fit(X, y).predict(X).tolist()
    [0, 1, 1, 0]
    """

    def __init__(
        self, hidden: int = 3, random_state: Seed = 0, *, epochs: int = 200, decay: float = 0.01
    ) -> None:
        self.hidden = hidden
        self.random_state = random_state
        self.epochs = epochs
        self.decay = decay

    def _check(self, n: int, variables: int) -> None:
        check_count("hidden", self.hidden)
        check_count("epochs", self.epochs)
        check_positive("decay", self.decay, or_zero=True)

    def _train(self, X: Array, y: Array, counts: Array) -> State:
        hidden = int(self.hidden)
        per_unit = X.shape[2] + 1
        first_outer = hidden * per_unit
        start = np.random.default_rng(self.random_state).uniform(-2, 2, first_outer + hidden + 1)
        start[:first_outer] *= np.sqrt(3 / per_unit)  # or many inputs would saturate a unit

        X, y, counts = in_sorted_order(X, y, counts)
        X = packed(X)
        centres, spreads = centres_and_spreads(X, counts)
        weights = self._descend(X, packed(y), counts, (centres, spreads), start)

        lone = lone_class(y, counts)
        weights[lone != 0] = 0
        weights[..., -1] += lone
        inner = weights[..., :first_outer].reshape(*lone.shape, hidden, per_unit)
        outer = weights[..., first_outer:]
        return centres, spreads, inner, outer

    def _descend(
        self, X: Array, y: Array, counts: Array, scales: tuple[Array, Array], start: Array
    ) -> Array:
        """Return each fold's trained weights, shape (samples, folds, weights)."""
        samples, n, variables = X.shape
        fits = samples * counts.shape[1]
        folds = _Folds(
            inputs=lanes.zeros(variables, n, shared=fits == 1),  # one fit needs the memory of one
            targets=lanes.zeros(n),
            counts=lanes.zeros(n),
        )
        networks = _Networks(
            weights=lanes.zeros(len(start)),
            gradient=lanes.zeros(len(start)),
            last_gradient=lanes.zeros(len(start)),
            steps=lanes.zeros(len(start)),
            units=lanes.zeros(int(self.hidden), n),
            output=lanes.zeros(n),
        )
        fold_numbers = _Folds(*map(lanes.numbers, folds))
        network_numbers = _Networks(*map(lanes.numbers, networks))

        trained = np.empty((fits, len(start)))
        for first in range(0, fits, lanes.WIDTH):
            _lay_out(X, y, counts, scales, first, fold_numbers)
            network_numbers.weights[:] = start[:, None]
            network_numbers.last_gradient[:] = 0
            network_numbers.steps[:] = FIRST_STEP
            _rprop(folds, networks, int(self.epochs), float(self.decay))
            used = min(lanes.WIDTH, fits - first)
            trained[first : first + used] = network_numbers.weights[:, :used].T
        return trained.reshape(samples, -1, len(start))

    def _score(self, state: State, queries: Array, fold: Array) -> Array:
        centre, spread, inner, outer = (for_each_query(part, fold) for part in state)
        # Points go on the last axis, along which NumPy is quickest.
        points = np.subtract(queries.mT, centre.mT, order="C") / spread.mT
        scores = np.zeros(fold.shape)
        for h in range(inner.shape[2]):
            weights = inner[:, :, h, :-1]
            bias = inner[:, :, h, -1]
            sums = (weights.mT * points).sum(axis=1) + bias
            scores += outer[..., h] / 2 * np.tanh(sums / 2)  # the centred sigmoid, exactly
        return scores + outer[..., -1]
