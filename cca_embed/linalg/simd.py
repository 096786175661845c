"""The inner loop of the sparse product, written in LLVM's portable vector instructions.

numba would keep the running sums of a row in memory. Here they stay in registers, so each
non-zero costs only the loads of one dense row.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

SHIFT = 4  # the bits of a float32 that a packed entry lacks: its sign, and three of its exponent
OFFSET = (127 - 4) << 23  # what they would have held: the smallest value is 1/16
PAIRS = 16  # the pairs of columns in one cache line of a halved panel
_INT32 = ir.IntType(32)
_AHEAD = 48  # non-zeros between asking for a row and using it


@intrinsic(prefer_literal=True)
def add_rows(
    typing: Any, out: Any, panel: Any, indices: Any, data: Any, start: Any, stop: Any, size: Any
) -> Any:
    """Set ``out`` to the sum of ``data[j] * panel[indices[j]]``, from ``start`` to ``stop``.

    ``size``, a constant, is the bytes in a row of the panel. A uint32 panel is halved, as
    ``linalg.spmm`` describes. If ``indices`` is uint32 it holds packed entries, and ``data`` is
    their column mask.
    """
    if not isinstance(size, types.IntegerLiteral):
        return None
    bits = out.dtype.bitwidth
    lanes = 8 * size.literal_value // bits
    halved, packed = panel.dtype == types.uint32, indices.dtype == types.uint32
    width = 2 * lanes if halved else lanes

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def array(i: int) -> Any:
            return context.make_array(signature.args[i])(context, builder, arguments[i])

        target, source, columns = array(0), array(1), array(2)
        mask = builder.trunc(arguments[3], _INT32) if packed else _INT32(-1)
        vector = ir.VectorType(context.get_data_type(out.dtype), width)
        stored = ir.VectorType(context.get_data_type(panel.dtype), lanes)
        multiply_add = cgutils.get_or_insert_function(
            builder.module, ir.FunctionType(vector, [vector] * 3), f"llvm.fmuladd.v{width}f{bits}"
        )
        index = cgutils.intp_t

        def row_of(j: Any) -> Any:
            column = builder.and_(builder.load(builder.gep(columns.data, [j])), mask)
            return builder.gep(
                source.data, [builder.mul(builder.zext(column, index), index(lanes))]
            )

        def value_of(j: Any) -> Any:
            if not packed:
                return builder.load(builder.gep(array(3).data, [j]))
            high = builder.and_(builder.load(builder.gep(columns.data, [j])), builder.not_(mask))
            whole = builder.add(builder.lshr(high, _INT32(SHIFT)), _INT32(OFFSET))
            return builder.bitcast(whole, ir.FloatType())

        target = builder.bitcast(target.data, vector.as_pointer())
        total = cgutils.alloca_once_value(builder, vector(None))
        last = builder.sub(columns.nitems, index(1))
        with cgutils.for_range_slice(builder, arguments[4], arguments[5], index(1)) as (j, _):
            ahead = builder.add(j, index(_AHEAD))
            later = row_of(builder.select(builder.icmp_signed("<", ahead, last), ahead, last))
            for lane in range(0, lanes, 512 // bits):
                _prefetch(builder, builder.gep(later, [index(lane)]))
            row = builder.load(builder.bitcast(row_of(j), stored.as_pointer()), align=4)
            if halved:
                row = builder.bitcast(_unpack(builder, row), vector)
            weight = _broadcast(builder, value_of(j), vector)
            builder.store(builder.call(multiply_add, [weight, row, builder.load(total)]), total)
        builder.store(builder.load(total), target, align=4)
        return context.get_dummy_value()

    return types.void(out, panel, indices, data, types.intp, types.intp, size), generate


def _unpack(builder: Any, pairs: Any) -> Any:
    lanes = pairs.type.count
    low = builder.shl(pairs, ir.Constant(pairs.type, [16] * lanes))
    lines = range(0, lanes, PAIRS)
    order = [line + half + lane for line in lines for half in (0, lanes) for lane in range(PAIRS)]
    return builder.shuffle_vector(pairs, low, ir.VectorType(_INT32, 2 * lanes)(order))


def _broadcast(builder: Any, value: Any, vector: Any) -> Any:
    undefined = ir.Constant(vector, ir.Undefined)
    first = builder.insert_element(undefined, value, _INT32(0))
    zeros = ir.Constant(ir.VectorType(_INT32, vector.count), None)
    return builder.shuffle_vector(first, undefined, zeros)


def _prefetch(builder: Any, address: Any) -> None:
    kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, _INT32, _INT32, _INT32])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [builder.bitcast(address, cgutils.voidptr_t), *map(_INT32, (0, 3, 1))])


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Ask for the cache line that holds ``array[index]``, without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        _prefetch(builder, builder.gep(data, [arguments[1]]))
        return context.get_dummy_value()

    return types.void(array, types.intp), generate


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Any:
    """The position of the lowest set bit of a non-zero 64-bit integer."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.int64), generate


@intrinsic
def count_bits(typing: Any, word: Any) -> Any:
    """The number of set bits in a 64-bit integer."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.int64), generate


@intrinsic(prefer_literal=True)
def nonzero_bits(typing: Any, array: Any, start: Any, length: Any) -> Any:
    """An integer whose bit i says whether ``array[start + i]`` is not zero.

    ``length``, a constant up to 64, is the number of integers that are looked at.
    """
    if not isinstance(length, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        vector = ir.VectorType(context.get_data_type(array.dtype), length.literal_value)
        address = builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer())
        set_lanes = builder.icmp_unsigned("!=", builder.load(address, align=1), vector(None))
        return builder.zext(builder.bitcast(set_lanes, ir.IntType(vector.count)), ir.IntType(64))

    return types.int64(array, types.intp, length), generate
