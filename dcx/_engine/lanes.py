"""Several numbers as one value in compiled code, worked on by one processor instruction.

Numba vectorises only long, plain loops, and ours run over 20 to 60 points. A value from `load`
takes arithmetic, comparisons, `min`, `max` and `where`, lane by lane and rounded as single numbers
would be. A plain number stands for itself in every lane. No index is checked, so `pad` first.
"""

import math
import operator
from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from dcx._engine.checks import Array

intrinsic: Any = extending.intrinsic  # its hints take the typing context for an argument

DOUBLES, SINGLES = 8, 16  # the lanes of one value, which is 64 bytes long


def pad(array: Array, fill: float = 0) -> Array:
    """Lengthen the last axis to a whole number of loads."""
    *others, n = array.shape
    padded = np.full((*others, n + -n % DOUBLES), fill, array.dtype)
    padded[..., :n] = array
    return padded


def singles(*shape: int) -> Array:
    """Zeros that begin on a cache line, and may be loaded from any place, even the last."""
    size = math.prod(shape)
    spare = np.zeros(size + 2 * SINGLES, np.float32)
    return spare[-spare.ctypes.data % 64 // 4 :][:size].reshape(shape)


class Lanes(types.Type):
    def __init__(self, dtype: Any, count: int) -> None:
        self.dtype, self.count = dtype, count
        super().__init__(f"Lanes({dtype}, {count})")


@register_model(Lanes)
class _Model(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: Lanes) -> None:
        one = manager.lookup(kind.dtype).get_value_type()
        super().__init__(manager, kind, ir.VectorType(one, kind.count))


def _lanes_of(dtype: Any) -> Lanes:
    return Lanes(dtype, SINGLES) if dtype == types.float32 else Lanes(types.float64, DOUBLES)


def _spread(context: Any, builder: Any, value: Any, given: Any, wanted: Lanes) -> Any:
    if given == wanted:
        return value
    blank = context.get_value_type(wanted)(None)
    number = context.cast(builder, value, given, wanted.dtype)
    first = builder.insert_element(blank, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, blank, ir.VectorType(ir.IntType(32), wanted.count)(None))


def _address(context: Any, builder: Any, kinds: Any, values: Any) -> Any:
    kind, places = kinds[0], cgutils.unpack_tuple(builder, values[1])
    places += [context.get_constant(types.intp, 0)] * (kind.ndim - len(places))
    array = context.make_array(kind)(context, builder, values[0])
    start = cgutils.get_item_pointer(context, builder, kind, array, places)
    lanes = ir.VectorType(context.get_value_type(kind.dtype), _lanes_of(kind.dtype).count)
    return builder.bitcast(start, lanes.as_pointer())


@intrinsic
def load(typing: Any, array: Any, at: Any) -> Any:
    """The lanes that start at ``array[at]``, where `at` is a tuple. Integers become doubles."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        lanes = builder.load(_address(context, builder, signature.args, values), align=1)
        wanted = context.get_value_type(signature.return_type)
        return lanes if lanes.type == wanted else builder.sitofp(lanes, wanted)

    at = types.UniTuple(types.intp, len(at))
    return (_lanes_of(array.dtype)(array, at), emit) if array.layout == "C" else None


@intrinsic
def store(typing: Any, array: Any, at: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature.args, values), align=1)

    at = types.UniTuple(types.intp, len(at))
    return (types.void(array, at, lanes), emit) if array.layout == "C" else None


@intrinsic
def every(typing: Any, number: Any) -> Any:
    """The number in every lane, as the start of a sum or a search."""
    kind = _lanes_of(number)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _spread(context, builder, values[0], number, kind)

    return kind(number), emit


@intrinsic
def where(typing: Any, mask: Any, yes: Any, no: Any) -> Any:
    kind = _lanes_of(types.float32 if mask.count == SINGLES else types.float64)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        choices = zip(values[1:], (yes, no), strict=True)
        return builder.select(values[0], *(_spread(context, builder, *c, kind) for c in choices))

    return kind(mask, yes, no), emit


def _define(function: Any, instruction: Callable[..., Any], compares: bool = False) -> None:
    def common(*given: Any) -> Any:
        return next((kind for kind in given if isinstance(kind, Lanes)), None)

    def result(a: Any, b: Any) -> Any:
        kind = common(a, b)
        return Lanes(types.boolean, kind.count) if kind and compares else kind

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs, kind = zip(values, signature.args, strict=True), common(*signature.args)
        return instruction(builder, *(_spread(context, builder, *pair, kind) for pair in pairs))

    type_callable(function)(lambda context: result)
    for pair in (Lanes, Lanes), (Lanes, types.Number), (types.Number, Lanes):
        lower_builtin(function, *pair)(emit)


def _compare(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.fcmp_ordered(sign, a, b)


def _choose(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b)


def _across(instruction: Callable[..., Any]) -> Any:
    """A function that combines the lanes of one value of doubles, by halves."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        def fold(lanes: Any, half: int) -> Any:
            count = lanes.type.count
            partners = ir.VectorType(ir.IntType(32), count)([i ^ half for i in range(count)])
            return instruction(builder, lanes, builder.shuffle_vector(lanes, lanes, partners))

        return builder.extract_element(reduce(fold, (4, 2, 1), *values), ir.IntType(32)(0))

    return intrinsic(lambda typing, lanes: (types.float64(_lanes_of(types.float64)), emit))


for _name, _method in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
    for _prefix in "", "i":
        _define(getattr(operator, _prefix + _name), getattr(ir.IRBuilder, _method))
for _name, _sign in {"lt": "<", "le": "<=", "eq": "==", "gt": ">"}.items():
    _define(getattr(operator, _name), _compare(_sign), compares=True)
_define(min, _choose("<"))
_define(max, _choose(">"))
total, product, least = map(_across, [ir.IRBuilder.fadd, ir.IRBuilder.fmul, _choose("<")])
