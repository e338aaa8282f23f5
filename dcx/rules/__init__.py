"""Two-class rules as scikit-learn estimators, each written once for a batch of samples and folds.

All take any two labels. A tie goes to the first class, ``classes_[0]``. A sample with one class
predicts that class everywhere, unless ``fit(X, y, classes=...)`` names both labels.
:class:`ShrunkenLDA` stands apart: it takes any number of classes, gives probabilities, and is
refitted for each fold.
"""

from dcx.rules._direct_svm import DirectSVM
from dcx.rules._kernels import CubicHistogram, EpanechnikovKernel, GaussianKernel, MovingWindow
from dcx.rules._lda import LDA
from dcx.rules._neighbours import KNN
from dcx.rules._network import NeuralNet
from dcx.rules._perceptron import Perceptron
from dcx.rules._polynomial import Polynomial
from dcx.rules._shrunken.estimator import ShrunkenLDA
from dcx.rules._svm import LinearSVM

__all__ = [
    "KNN",
    "LDA",
    "CubicHistogram",
    "DirectSVM",
    "EpanechnikovKernel",
    "GaussianKernel",
    "LinearSVM",
    "MovingWindow",
    "NeuralNet",
    "Perceptron",
    "Polynomial",
    "ShrunkenLDA",
]
