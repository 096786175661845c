"""Compiled helpers that look at many bytes of text at once.

The two intrinsics check no bounds, so the caller must see that the array is long enough.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from cca_embed.runtime.jit import kernel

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


@kernel(allocates=False)
def blank_wide_spaces(data: np.ndarray) -> None:
    """Overwrite the white space beyond ASCII, as ``str.split`` defines it, with plain spaces."""
    for block in range(0, len(data), 64):
        if block + 64 <= len(data) and not bytes_between(data, block, 0xC2, 0xE3):
            continue
        for at in range(block, min(block + 64, len(data) - 1)):
            if data[at] == 0xC2 and (data[at + 1] == 0x85 or data[at + 1] == 0xA0):
                data[at] = data[at + 1] = 32
            elif 0xE1 <= data[at] <= 0xE3 and at + 2 < len(data):
                code = (data[at] & 15) << 12 | (data[at + 1] & 63) << 6 | data[at + 2] & 63
                rare = code in (0x1680, 0x2028, 0x2029, 0x202F, 0x205F, 0x3000)
                if rare or 0x2000 <= code <= 0x200A:
                    data[at] = data[at + 1] = data[at + 2] = 32
