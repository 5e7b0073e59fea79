# mypy: allow-untyped-decorators, allow-subclassing-any
"""Eight doubles that Numba treats as one number, so that eight schedules share each vector instruction.

Numba's own vectoriser leaves such short loops scalar. LLVM maps this type to whatever the processor has.
"""

import math
import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

WIDTH = 8
VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
Lanes = Any


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


LANES = _LanesType()
register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))


def _spread(builder: Any, value: Any) -> Any:
    if value.type == VECTOR:
        return value
    first = builder.insert_element(VECTOR(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _call(builder: Any, name: str, value: Any, result: Any = VECTOR) -> Any:
    declared = cgutils.get_or_insert_function(builder.module, ir.FunctionType(result, [value.type]), name)
    return builder.call(declared, [value])


def _instruction(emit: Callable[..., Any], result: Any = LANES) -> Any:
    """An operation on two operands, of which either may be a plain float."""

    @intrinsic
    def operation(_: Any, a: Any, b: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
            return emit(builder, *(_spread(builder, operand) for operand in operands))

        return result(a, b), generate

    return operation


def _overload_operator(symbol: Any, instruction: str) -> None:
    operation = _instruction(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=["contract"]))
    overload(symbol)(lambda a, b: (lambda a, b: operation(a, b)) if LANES in (a, b) else None)


_overload_operator(operator.add, "fadd")
_overload_operator(operator.sub, "fsub")
_overload_operator(operator.mul, "fmul")
_overload_operator(operator.truediv, "fdiv")


def _any_less(builder: Any, a: Any, b: Any) -> Any:
    return _call(builder, f"llvm.vector.reduce.or.v{WIDTH}i1", builder.fcmp_ordered("<", a, b), ir.IntType(1))


def _ldexp(builder: Any, fraction: Any, shifted_power: Any) -> Any:
    """fraction × 2^k, where the low bits of `shifted_power` hold k + 1023."""
    integers = ir.VectorType(ir.IntType(64), WIDTH)
    power = builder.shl(builder.bitcast(shifted_power, integers), integers([52] * WIDTH))
    return builder.fmul(fraction, builder.bitcast(power, VECTOR))


any_less = _instruction(_any_less, types.boolean)
# Both return their first operand where it is NaN, so a lane that has diverged stays so.
at_least = _instruction(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), b, a))
at_most = _instruction(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), b, a))
over_root = _instruction(lambda builder, a, b: builder.fdiv(a, _call(builder, f"llvm.sqrt.v{WIDTH}f64", b)))
_scale_by_power = _instruction(_ldexp)


@intrinsic
def spread(_: Any, number: Any) -> Any:
    return LANES(types.float64), lambda context, builder, signature, operands: _spread(builder, operands[0])


@intrinsic
def where_positive(_: Any, test: Any, then: Any, otherwise: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        positive = builder.fcmp_ordered(">", operands[0], VECTOR(None))
        return builder.select(positive, operands[1], _spread(builder, operands[2]))

    return LANES(test, then, otherwise), generate


def _address(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, operands[0]).data
    return builder.gep(builder.bitcast(data, VECTOR.as_pointer()), [operands[1]], source_etype=VECTOR)


@intrinsic
def load(_: Any, array: Any, row: Any) -> Any:
    """A row of a C-ordered array of width eight."""

    def generate(context: Any, builder: Any, signature: Any, operands: Any) -> Any:
        return builder.load(_address(context, builder, signature, operands), align=8, typ=VECTOR)

    return LANES(array, types.int64), generate


@intrinsic
def store(_: Any, array: Any, row: Any, value: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, operands: Any) -> None:
        builder.store(operands[2], _address(context, builder, signature, operands), align=8)

    return types.void(array, types.int64, LANES), generate


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to load an entry of a flat array into the cache. An index past its end does no harm."""

    def generate(context: Any, builder: Any, signature: Any, operands: Any) -> None:
        data = context.make_array(signature.args[0])(context, builder, operands[0]).data
        address, flag = builder.bitcast(builder.gep(data, [operands[1]]), cgutils.voidptr_t), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, flag, flag, flag])
        declared = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(declared, [address, flag(0), flag(3), flag(1)])  # To read, into all levels, as data.

    return types.void(array, types.int64), generate


_EXP_SERIES = tuple(1 / math.factorial(order) for order in range(13, -1, -1))
_ROUNDER = 1.5 * 2**52 + 1023  # Adding it rounds to a whole number and leaves that, biased, in the low bits.
_LOG2_HIGH, _LOG2_LOW = 0.6931471803691238, 1.9082149292705877e-10


@njit(inline="always")
def polynomial(coefficients: tuple[float, ...], x: Lanes) -> Lanes:
    """Horner's rule, from the highest power down."""
    total = spread(coefficients[0])
    for index in range(1, len(coefficients)):
        total = total * x + coefficients[index]
    return total


@njit
def exp(x: Lanes) -> Lanes:
    """exp to about one unit in the last place, saturating at ±708."""
    x = at_most(at_least(x, -708.0), 708.0)
    shifted = x * (1 / math.log(2)) + _ROUNDER
    power = shifted - _ROUNDER
    return _scale_by_power(polynomial(_EXP_SERIES, x - power * _LOG2_HIGH - power * _LOG2_LOW), shifted)
