"""The data sets that come with the book, and a reader for your own."""

from dcx.datasets._bundled import load
from dcx.datasets._dataset import Dataset
from dcx.datasets._notes import Caution, Routine
from dcx.datasets._read import read

__all__ = ["Caution", "Dataset", "Routine", "load", "read"]
