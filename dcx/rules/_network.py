"""The two-layer sigmoid network, with many folds trained side by side.

Each *lane* of a value belongs to one network in training. Lanes never mix, and a point that a fold
leaves out adds exactly zero, so a fold gets the same weights, bit for bit, as a separate fit to
its points.
"""

from typing import Any

import numpy as np

from dcx._engine.checks import Array, Seed, check_count, check_positive
from dcx._engine.compiling import compiled
from dcx._engine.lanes import SINGLES, every, load, singles, store, where
from dcx._engine.rule import Rule, State, for_each_query, in_sorted_order, lone_class, packed

f32 = np.float32


@compiled(inline="always")
def _centred_sigmoid(t: Any) -> Any:
    """The logistic function less ½, within 1e-4, by a ratio of polynomials."""
    x = min(max(0.5 * t, -4.97), 4.97)
    xx = x * x
    above = 135135 + xx * (17325 + xx * (378 + xx))
    return x * above / (270270 + xx * (124740 + xx * (6300 + xx * 56)))


@compiled(error_model="numpy")
def _add_gradient(Z: Array, weights: Array, slopes: Array, units: Array) -> None:
    """Backpropagate the cross-entropy. Z's rows are the variables, the targets and the counts.

    A hidden unit has a weight for each variable and then its offset; the output's come last.
    The loops over points are innermost, so that no sigmoid waits for another.
    """
    variables, n, hidden = len(Z) - 2, Z.shape[1], len(units) - 1
    outer, bias = hidden * (variables + 1), len(weights) - 1
    for i in range(n):
        store(units, (hidden, i), load(weights, (bias,)))
    for h in range(hidden):
        first = h * (variables + 1)
        for axis in range(variables):
            weight = load(weights, (first + axis,))
            for i in range(n):
                so_far = load(units, (h, i)) if axis else every(f32(0))
                store(units, (h, i), so_far + weight * load(Z, (axis, i)))
        offset, weight = load(weights, (first + variables,)), load(weights, (outer + h,))
        for i in range(n):
            unit = _centred_sigmoid(load(units, (h, i)) + offset)
            store(units, (h, i), unit)
            store(units, (hidden, i), load(units, (hidden, i)) + weight * unit)

    # On the way back, each unit's answer makes way for its share of the blame.
    slope = load(slopes, (bias,))
    for i in range(n):
        miss = _centred_sigmoid(load(units, (hidden, i))) - load(Z, (variables, i))
        miss *= load(Z, (variables + 1, i))
        store(units, (hidden, i), miss)
        slope += miss
    store(slopes, (bias,), slope)
    for h in range(hidden):
        first, weight = h * (variables + 1), load(weights, (outer + h,))
        slope, offset = load(slopes, (outer + h,)), load(slopes, (first + variables,))
        for i in range(n):
            unit, miss = load(units, (h, i)), load(units, (hidden, i))
            blame = miss * weight * (0.25 - unit * unit)
            store(units, (h, i), blame)
            slope, offset = slope + miss * unit, offset + blame
        store(slopes, (outer + h,), slope)
        store(slopes, (first + variables,), offset)
        for axis in range(variables):
            slope = load(slopes, (first + axis,))
            for i in range(n):
                slope += load(units, (h, i)) * load(Z, (axis, i))
            store(slopes, (first + axis,), slope)


@compiled()
def _rprop(Z: Array, search: State, units: Array, epochs: int, decay: float) -> None:
    """Move each weight downhill by its own step, which grows until the slope changes sign."""
    weights, slopes, before, steps = search
    for _ in range(epochs):
        for j in range(len(weights)):
            store(slopes, (j,), decay * load(weights, (j,)))
        _add_gradient(Z, weights, slopes, units)
        for j in range(len(weights)):
            turn = load(slopes, (j,)) * load(before, (j,))
            step = load(steps, (j,)) * where(turn > 0, 1.2, where(turn < 0, 0.5, 1))
            step, slope = min(max(step, 1e-6), 1), where(turn < 0, 0, load(slopes, (j,)))
            move = step * where(slope > 0, 1, where(slope < 0, -1, 0))
            store(steps, (j,), step)
            store(before, (j,), slope)
            store(weights, (j,), load(weights, (j,)) - move)


@compiled(error_model="numpy")
def _lay_out(X: Array, y: Array, counts: Array, first: int, scales: Array, Z: Array) -> None:
    """Give each lane of Z a fold's standardised points. A constant variable is ignored."""
    n, variables = X.shape[1:]
    for lane in range(min(Z.shape[2], counts.size // n - first)):
        s, f = divmod(first + lane, counts.shape[1])
        size = 0
        for i in range(n):
            Z[-2, i, lane], Z[-1, i, lane] = y[s, i] - 0.5, counts[s, f, i]
            size += counts[s, f, i]
        for axis in range(variables):
            total, squares = 0.0, 0.0
            for i in range(n):
                total += counts[s, f, i] * X[s, i, axis]
            centre = total / size
            for i in range(n):
                squares += counts[s, f, i] * (X[s, i, axis] - centre) ** 2
            deviation = np.sqrt(squares / size)
            spread = deviation if deviation > 1e-12 * abs(centre) else np.inf
            scales[0, s, f, axis], scales[1, s, f, axis] = centre, spread
            for i in range(n):
                Z[axis, i, lane] = (X[s, i, axis] - centre) / spread if counts[s, f, i] else 1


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
        hidden, width = int(self.hidden), X.shape[2] + 1
        start = np.random.default_rng(self.random_state).uniform(-2, 2, hidden * (width + 1) + 1)
        start[: hidden * width] *= np.sqrt(3 / width)  # or many inputs would saturate a unit
        X, y, counts = in_sorted_order(X, y, counts)
        weights, (centre, spread) = self._descend(packed(X), packed(y), counts, start)
        lone = lone_class(y.astype(int), counts)
        weights[lone != 0] = 0
        weights[..., -1] += lone
        inner = weights[..., : hidden * width].reshape(*lone.shape, hidden, width)
        return centre, spread, inner, weights[..., hidden * width :]

    def _descend(self, X: Array, y: Array, counts: Array, start: Array) -> tuple[Array, Array]:
        """Return each fold's weights, and the centres and spreads of its variables."""
        (samples, folds, n), variables = counts.shape, X.shape[2]
        trained = np.empty((samples * folds, len(start)))
        scales = np.empty((2, samples, folds, variables))
        # Spare lanes read their neighbours' numbers, so that one fit needs the memory of one.
        Z = singles(variables + 2, n, min(SINGLES, len(trained)))
        units = singles(int(self.hidden) + 1, n, SINGLES)
        weights, _, before, steps = search = tuple(singles(4, len(start), SINGLES))
        for first in range(0, len(trained), SINGLES):
            _lay_out(X, y, counts, first, scales, Z)
            weights[:], before[:], steps[:] = start[:, None], 0, 0.1
            _rprop(Z, search, units, int(self.epochs), float(self.decay))
            trained[first : first + SINGLES] = weights.T[: len(trained) - first]
        return trained.reshape(samples, folds, -1), scales

    def _score(self, state: State, queries: Array, fold: Array) -> Array:
        centre, spread, inner, outer = (for_each_query(part, fold) for part in state)
        # Points go on the last axis, along which NumPy is quickest.
        points = np.subtract(queries.mT, centre.mT, order="C") / spread.mT
        scores = np.zeros(fold.shape)
        for h in range(inner.shape[2]):
            sums = (inner[:, :, h, :-1].mT * points).sum(axis=1) + inner[:, :, h, -1]
            scores += outer[..., h] / 2 * np.tanh(sums / 2)
        return scores + outer[..., -1]
