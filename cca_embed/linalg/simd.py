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

    The indices are sorted, and the sum ends early at the first that the panel lacks.
    ``size``, a constant, is the bytes in a row of the panel. A uint32 panel is halved, as
    ``linalg.spmm`` describes. If ``indices`` is uint32 it holds packed entries, and ``data`` is
    their column mask.
    """
    if not isinstance(size, types.IntegerLiteral):
        return None
    bits = out.dtype.bitwidth
    lanes, lines = 512 // bits, size.literal_value // 64  # A vector for each cache line.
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

        height = builder.extract_value(source.shape, 0)

        def column_of(j: Any) -> Any:
            return builder.zext(
                builder.and_(builder.load(builder.gep(columns.data, [j])), mask), index
            )

        def row_of(column: Any) -> Any:
            return builder.gep(source.data, [builder.mul(column, index(lanes * lines))])

        def least(a: Any, b: Any) -> Any:
            return builder.select(builder.icmp_signed("<", a, b), a, b)

        def value_of(j: Any) -> Any:
            if not packed:
                return builder.load(builder.gep(array(3).data, [j]))
            high = builder.and_(builder.load(builder.gep(columns.data, [j])), builder.not_(mask))
            whole = builder.add(builder.lshr(high, _INT32(SHIFT)), _INT32(OFFSET))
            return builder.bitcast(whole, ir.FloatType())

        def line_at(row: Any, kind: Any, line: int) -> Any:
            return builder.gep(builder.bitcast(row, kind.as_pointer()), [index(line)])

        totals = [cgutils.alloca_once_value(builder, vector(None)) for _ in range(lines)]
        last = builder.sub(columns.nitems, index(1))
        with cgutils.for_range(builder, arguments[5], start=arguments[4]) as loop:
            j = loop.index
            with builder.if_then(builder.icmp_signed(">=", column_of(j), height)):
                loop.do_break()
            later = row_of(least(column_of(least(builder.add(j, index(_AHEAD)), last)), height))
            row, weight = row_of(column_of(j)), _broadcast(builder, value_of(j), vector)
            for line, total in enumerate(totals):
                _prefetch(builder, line_at(later, stored, line))
                part = builder.load(line_at(row, stored, line), align=4)
                if halved:
                    part = builder.bitcast(_unpack(builder, part), vector)
                added = builder.call(multiply_add, [weight, part, builder.load(total)])
                builder.store(added, total)
        for line, total in enumerate(totals):
            builder.store(builder.load(total), line_at(target.data, vector, line), align=4)
        return context.get_dummy_value()

    return types.void(out, panel, indices, data, types.intp, types.intp, size), generate


def _unpack(builder: Any, pairs: Any) -> Any:
    low = builder.shl(pairs, ir.Constant(pairs.type, [16] * PAIRS))
    return builder.shuffle_vector(pairs, low, ir.VectorType(_INT32, 2 * PAIRS)([*range(2 * PAIRS)]))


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
def bits_within(typing: Any, array: Any, start: Any, length: Any, low: Any, span: Any) -> Any:
    """An integer whose bit i says whether ``array[start + i] - low``, unsigned, is below ``span``.

    ``length``, a constant up to 64, is the number of integers that are looked at.
    """
    if not isinstance(length, types.IntegerLiteral):
        return None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        vector = ir.VectorType(context.get_data_type(array.dtype), length.literal_value)
        address = builder.bitcast(builder.gep(data, [arguments[1]]), vector.as_pointer())
        low, span = (
            _broadcast(builder, builder.trunc(bound, vector.element), vector)
            for bound in arguments[3:]
        )
        inside = builder.icmp_unsigned("<", builder.sub(builder.load(address, align=1), low), span)
        return builder.zext(builder.bitcast(inside, ir.IntType(vector.count)), ir.IntType(64))

    return types.int64(array, types.intp, length, types.int64, types.int64), generate
