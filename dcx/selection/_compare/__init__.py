"""The comparison of several rules on the best few features, by leave-one-out."""

from dcx.selection._compare.contest import compare
from dcx.selection._compare.result import Comparison

__all__ = ["Comparison", "compare"]
