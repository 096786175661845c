"""Machine instructions that read many bytes at once, for the tokeniser's kernels.

They check no bounds, so the array needs spare bytes at its end.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_UINT64 = ir.IntType(64)
_BYTES = ir.VectorType(ir.IntType(8), 64)


def _load(context: Any, builder: Any, signature: Any, arguments: Any, kind: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    start = builder.gep(builder.bitcast(data, _BYTES.element.as_pointer()), [arguments[1]])
    return builder.load(builder.bitcast(start, kind.as_pointer()), align=1)


@intrinsic
def eight_bytes(typing: Any, array: Any, offset: Any) -> Any:
    """Read the eight bytes at a byte offset of an array as one little-endian integer."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _load(context, builder, signature, arguments, _UINT64)

    return types.uint64(array, types.intp), generate


@intrinsic
def bytes_between(typing: Any, array: Any, offset: Any, low: Any, high: Any) -> Any:
    """Compare 64 bytes. Bit ``i`` of the result is ``low <= array[offset + i] <= high``."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        def repeated(byte: Any) -> Any:
            first = builder.insert_element(_BYTES(ir.Undefined), byte, ir.IntType(32)(0))
            return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), 64)(None))

        data = _load(context, builder, signature, arguments, _BYTES)
        above = builder.sub(data, repeated(arguments[2]))
        width = repeated(builder.sub(arguments[3], arguments[2]))
        return builder.bitcast(builder.icmp_unsigned("<=", above, width), _UINT64)

    return types.uint64(array, types.intp, types.uint8, types.uint8), generate
