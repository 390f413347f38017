"""Sixteen numbers that a kernel handles as one, so that one pass tries sixteen cuts.

Lanes take `+ - * /` with each other or with a number, `<=` gives 1 or 0 in each lane, and `[k]`
reads one. They stay in the processor's vector registers, which numba does not manage for a short
array; LLVM fits them to whatever registers the processor has.
"""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 16
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)


class _Lanes(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


@register_model(_Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, data_models: Any, lanes_type: _Lanes) -> None:
        super().__init__(data_models, lanes_type, _VECTOR)


@intrinsic
def lanes(_: Any, number: Any) -> Any:
    """The same number in every lane."""

    def emit(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        return _widen(context, builder, arguments[0], number)

    return _Lanes()(number), emit


@intrinsic
def lane_numbers(_: Any) -> Any:
    """0, 1, 2 and so on."""
    return _Lanes()(), lambda *_: ir.Constant(_VECTOR, [float(k) for k in range(WIDTH)])


@intrinsic
def _read(_: Any, vector: Any, lane: Any) -> Any:
    return types.float32(vector, lane), lambda _, builder, __, given: builder.extract_element(
        *given
    )


@overload(operator.getitem)
def _getitem(vector: Any, lane: Any) -> Any:
    def read(vector: Any, lane: Any) -> Any:
        return _read(vector, lane)

    return read if isinstance(vector, _Lanes) else None


def _widen(context: Any, builder: Any, value: Any, value_type: Any) -> Any:
    if isinstance(value_type, _Lanes):
        return value
    number = context.cast(builder, value, value_type, types.float32)
    first = builder.insert_element(_VECTOR(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _define(instruction: Any, *operators: Any) -> None:
    @intrinsic
    def apply(_: Any, left: Any, right: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            pairs = zip(arguments, signature.args, strict=True)
            return instruction(builder, *(_widen(context, builder, *pair) for pair in pairs))

        return _Lanes()(left, right), emit

    def choose(left: Any, right: Any) -> Any:
        def operate(left: Any, right: Any) -> Any:
            return apply(left, right)

        return operate if _Lanes() in (left, right) else None

    for each in operators:
        overload(each)(choose)


def _at_most(builder: Any, left: Any, right: Any) -> Any:
    return builder.uitofp(builder.fcmp_ordered("<=", left, right), _VECTOR)


_define(ir.IRBuilder.fadd, operator.add, operator.iadd)
_define(ir.IRBuilder.fsub, operator.sub)
_define(ir.IRBuilder.fmul, operator.mul, operator.imul)
_define(ir.IRBuilder.fdiv, operator.truediv)
_define(_at_most, operator.le)
