"""Sixteen numbers as one value in compiled code, worked on by one processor instruction.

The network trains twice as fast with this as with the loops that Numba vectorises by itself.

`zeros` makes an array in which each element holds `WIDTH` numbers of single precision, its *lanes*.
Compiled code indexes it like any other array, and `load` and `store` move one whole element. They
take no address and no length, and refuse other arrays' elements, so there is nothing to pad.

A value from `load` takes ``+ += - * / < >``, `min`, `max` and `where`, lane by lane and rounded as
single numbers would be. A plain number stands for itself in every lane.

Examples
--------
>>> from numba import njit
>>> @njit
... def halve(array):
...     for i in range(len(array)):
...         store(array[i], load(array[i]) / 2)
>>> array = zeros(3)
>>> numbers(array)[:] = np.arange(WIDTH)
>>> halve(array)
>>> numbers(array)[2, :4].tolist()
[0.0, 0.5, 1.0, 1.5]
"""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, from_dtype, types
from numba.extending import lower_builtin, models, register_model, type_callable

from dcx._engine.checks import Array

WIDTH = 16
ELEMENT = np.dtype([("lanes", np.float32, WIDTH)])  # 64 bytes, which is one cache line


def zeros(*shape: int, shared: bool = False) -> Array:
    """An array of elements, each on a cache line of its own.

    If `shared`, all the lanes of an element are one number, which takes a sixteenth of the memory.
    Such an element can be loaded, but not stored to.
    """
    if shared:
        return np.zeros(shape, dtype=np.float32)
    size = math.prod(shape) * ELEMENT.itemsize
    memory = np.zeros(size + ELEMENT.itemsize, dtype=np.uint8)
    start = -memory.ctypes.data % ELEMENT.itemsize
    return memory[start : start + size].view(ELEMENT).reshape(shape)


def numbers(array: Array) -> Array:
    """View an array from `zeros` as plain numbers, with a last axis of `WIDTH`, or 1 if shared."""
    return array[..., None].view(np.float32)


# The rest teaches Numba the new values. Each intrinsic is called with its arguments' types, and
# returns None to refuse them, or else its signature and a function that emits LLVM's instructions.

intrinsic: Any = extending.intrinsic  # its hints take the typing context for an argument


class _Vector(types.Type):
    """Numba's type for `WIDTH` values of one scalar type."""

    def __init__(self, scalar: Any) -> None:
        self.scalar = scalar
        super().__init__(f"Vector({scalar}, {WIDTH})")


@register_model(_Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _Vector) -> None:
        scalar = manager.lookup(vector.scalar).get_value_type()
        super().__init__(manager, vector, ir.VectorType(scalar, WIDTH))


_ELEMENT = from_dtype(ELEMENT)
_LANES = _Vector(types.float32)
_MASK = _Vector(types.boolean)
_LLVM_LANES = ir.VectorType(ir.FloatType(), WIDTH)


def _is_operand(kind: Any) -> bool:
    return kind == _LANES or isinstance(kind, types.Integer | types.Float)


def _as_lanes(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    """Leave lanes as they are, and copy a plain number to every lane."""
    if kind == _LANES:
        return value
    number = context.cast(builder, value, kind, types.float32)
    blank = _LLVM_LANES(None)
    in_first_lane = builder.insert_element(blank, number, ir.IntType(32)(0))
    all_from_first = ir.VectorType(ir.IntType(32), WIDTH)(None)
    return builder.shuffle_vector(in_first_lane, blank, all_from_first)


@intrinsic
def load(typing: Any, element: Any) -> Any:
    """The lanes of one element, as in ``load(array[i, j])``."""
    if element not in (_ELEMENT, types.float32):
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if element == types.float32:
            return _as_lanes(context, builder, values[0], element)
        address = builder.bitcast(values[0], _LLVM_LANES.as_pointer())
        return builder.load(address, align=1)

    return _LANES(element), emit


@intrinsic
def store(typing: Any, element: Any, lanes: Any) -> Any:
    """Overwrite one element, as in ``store(array[i, j], lanes)``."""
    if element != _ELEMENT or lanes != _LANES:
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(values[0], _LLVM_LANES.as_pointer())
        builder.store(values[1], address, align=1)

    return types.void(element, lanes), emit


@intrinsic
def where(typing: Any, mask: Any, yes: Any, no: Any) -> Any:
    """Choose in each lane by the result of a comparison, as `np.where` does."""
    if not (mask == _MASK and _is_operand(yes) and _is_operand(no)):
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        if_true = _as_lanes(context, builder, values[1], yes)
        if_false = _as_lanes(context, builder, values[2], no)
        return builder.select(values[0], if_true, if_false)

    return _LANES(mask, yes, no), emit


def _define(function: Any, instruction: Callable[..., Any], result: _Vector = _LANES) -> None:
    """Let `function` of two arguments take lanes, by way of ``instruction(builder, a, b)``."""

    def result_type(a: Any, b: Any) -> Any:
        if _LANES in (a, b) and _is_operand(a) and _is_operand(b):
            return result
        return None

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        a = _as_lanes(context, builder, values[0], signature.args[0])
        b = _as_lanes(context, builder, values[1], signature.args[1])
        return instruction(builder, a, b)

    type_callable(function)(lambda context: result_type)
    lower_builtin(function, _Vector, _Vector)(emit)
    lower_builtin(function, _Vector, types.Number)(emit)
    lower_builtin(function, types.Number, _Vector)(emit)


def _less(builder: Any, a: Any, b: Any) -> Any:
    return builder.fcmp_ordered("<", a, b)


def _greater(builder: Any, a: Any, b: Any) -> Any:
    return builder.fcmp_ordered(">", a, b)


def _minimum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(_less(builder, a, b), a, b)


def _maximum(builder: Any, a: Any, b: Any) -> Any:
    return builder.select(_greater(builder, a, b), a, b)


_define(operator.add, ir.IRBuilder.fadd)
_define(operator.iadd, ir.IRBuilder.fadd)
_define(operator.sub, ir.IRBuilder.fsub)
_define(operator.mul, ir.IRBuilder.fmul)
_define(operator.truediv, ir.IRBuilder.fdiv)
_define(operator.lt, _less, result=_MASK)
_define(operator.gt, _greater, result=_MASK)
_define(min, _minimum)
_define(max, _maximum)
