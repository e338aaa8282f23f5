"""One instance of every rule, for the tests that all must pass."""

from dcx import rules

RULES = [
    rules.KNN(3),
    rules.KNN(2),
    rules.MovingWindow(0.5),
    rules.GaussianKernel(0.3),
    rules.EpanechnikovKernel(0.5),
    rules.CubicHistogram(0.5),
    rules.CubicHistogram(1 / 3, bounds=(-3, 3)),
    rules.Perceptron(epochs=100),
    rules.Perceptron(epochs=100, raw=True),
    rules.LinearSVM(),
    rules.LinearSVM(100),
    rules.DirectSVM(),
    rules.LDA(),
    rules.NeuralNet(3),
    rules.Polynomial(2),
]
