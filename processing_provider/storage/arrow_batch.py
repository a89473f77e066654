"""Columns as a batch in Arrow's C layout, which GDAL writes with no Python call per feature.

QGIS does not ship pyarrow on every platform, and the layout is two small, frozen structures:
https://arrow.apache.org/docs/format/CDataInterface.html
"""

import ctypes
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...algorithms.table import Array, factorise

_POINTER, _COUNT = ctypes.c_void_p, ctypes.c_int64
_LINKS = [(name, _POINTER) for name in ("children", "dictionary", "release", "private_data")]
_NULLABLE = 2
_FORMATS = {"float64": b"g", "int64": b"l", "int32": b"i", "bool": b"b"}
# The batch owns its memory, so releasing it has nothing to do.
_RELEASE = ctypes.CFUNCTYPE(None, _POINTER)(lambda _: None)
_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, _POINTER, ctypes.c_char_p, _POINTER)(
    ("PyCapsule_New", ctypes.pythonapi)
)
# A capsule points at its name without copying it.
_CAPSULE_NAMES = (b"arrow_schema", b"arrow_array")


class _Schema(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_char_p) for name in ("format", "name", "metadata")),
        *((name, _COUNT) for name in ("flags", "n_children")),
        *_LINKS,
    )


class _Array(ctypes.Structure):
    _fields_ = (
        *((name, _COUNT) for name in ("length", "null_count", "offset", "n_buffers", "n_children")),
        ("buffers", _POINTER),
        *_LINKS,
    )


class ArrowBatch:
    """Each column is its values, and which of them are not NULL.

    Values are numbers, truth values, text objects, or records that are written as bytes.
    """

    def __init__(self, columns: Mapping[str, tuple[Array, Array]]) -> None:
        self._alive: list[Any] = []
        children = [self._column(name, *column) for name, column in columns.items()]
        schemas, arrays = zip(*children, strict=True)
        self._whole = self._node(b"+s", "", arrays[0].length, 0, [0])
        for parent, members in zip(self._whole, (schemas, arrays), strict=True):
            self._alive += members
            parent.n_children = len(members)
            parent.children = self._address(np.array([*map(ctypes.addressof, members)], np.uintp))

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, ...]:
        return tuple(
            _capsule(ctypes.addressof(part), name, None)
            for part, name in zip(self._whole, _CAPSULE_NAMES, strict=True)
        )

    def _column(self, name: str, values: Array, is_known: Array) -> tuple[_Schema, _Array]:
        if values.dtype == object:
            words, codes = factorise(values)
            encoded = [
                ("" if word is None else str(word)).encode(errors="replace") for word in words
            ]
            ends = np.cumsum(np.array([len(word) for word in encoded])[codes])
            text = b"".join(np.array(encoded, dtype=object)[codes].tolist())
            kind, buffers = b"U", [np.append(0, ends).astype(np.int64), np.frombuffer(text, "u1")]
        elif values.dtype.names:
            kind, buffers = b"Z", [np.arange(len(values) + 1, dtype="i8") * values.itemsize, values]
        else:
            kind = _FORMATS[values.dtype.name]
            buffers = [_bits(values) if values.dtype == bool else values]
        addresses = [self._address(buffer) for buffer in (_bits(is_known), *buffers)]
        return self._node(kind, name, len(values), int((~is_known).sum()), addresses)

    def _node(
        self, kind: bytes, name: str, length: int, nulls: int, buffers: list[int]
    ) -> tuple[_Schema, _Array]:
        release = ctypes.cast(_RELEASE, _POINTER)
        table = self._address(np.array(buffers, np.uintp))
        return (
            _Schema(kind, name.encode(), None, _NULLABLE, release=release),
            _Array(length, nulls, 0, len(buffers), 0, table, release=release),
        )

    def _address(self, values: Array) -> int:
        self._alive.append(np.ascontiguousarray(values))
        return int(self._alive[-1].ctypes.data)


def _bits(truths: Array) -> Array:
    return np.packbits(truths, bitorder="little")
