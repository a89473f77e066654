"""Columns as a batch in Arrow's C layout, which GDAL writes with no Python call per feature.

QGIS does not ship pyarrow on every platform, and the layout is two small, frozen structures:
https://arrow.apache.org/docs/format/CDataInterface.html
"""

import ctypes
from collections.abc import Mapping
from itertools import count
from typing import Any

import numpy as np

from ...algorithms.core.table import Array, factorise

_POINTER, _COUNT = ctypes.c_void_p, ctypes.c_int64
_CALLBACK = ctypes.CFUNCTYPE(None, _POINTER)
_LINKS = [(name, _POINTER) for name in ("children", "dictionary", "release", "private_data")]
_NULLABLE = 2
_FORMATS = {"float64": b"g", "int64": b"l", "int32": b"i", "bool": b"b"}
_capsule = ctypes.PYFUNCTYPE(ctypes.py_object, _POINTER, ctypes.c_char_p, _CALLBACK)(
    ("PyCapsule_New", ctypes.pythonapi)
)
# A capsule points at its name without copying it.
_CAPSULE_NAMES = (b"arrow_schema", b"arrow_array")
# A consumer may move a structure, so the memory that it points at is found by its `private_data`.
_owned: dict[int, object] = {}
_keys = count(1)
# The structure in each living capsule, by the capsule's address
_in_capsules: dict[int, Any] = {}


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
        self._columns = columns

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, ...]:
        layouts = {name: _layout(*column) for name, column in self._columns.items()}
        schemas = [_schema(kind, name, []) for name, (kind, _) in layouts.items()]
        arrays = [
            _array(len(is_known), int((~is_known).sum()), layouts[name][1], [])
            for name, (_, is_known) in self._columns.items()
        ]
        whole = _schema(b"+s", "", schemas), _array(arrays[0].length, 0, [None], arrays)
        return tuple(map(_in_capsule, whole, _CAPSULE_NAMES))


def _layout(values: Array, is_known: Array) -> tuple[bytes, list[Array | None]]:
    """A column's format, and its buffers."""
    if values.dtype == object:
        words, codes = factorise(values)
        encoded = [("" if word is None else str(word)).encode(errors="replace") for word in words]
        ends = np.cumsum(np.array([len(word) for word in encoded])[codes])
        text = b"".join(np.array(encoded, dtype=object)[codes].tolist())
        kind, buffers = b"U", [np.append(0, ends).astype(np.int64), np.frombuffer(text, "u1")]
    elif values.dtype.names:
        kind, buffers = b"Z", [np.arange(len(values) + 1, dtype="i8") * values.itemsize, values]
    else:
        kind = _FORMATS[values.dtype.name]
        buffers = [_bits(values) if values.dtype == bool else values]
    return kind, [np.ascontiguousarray(buffer) for buffer in (_bits(is_known), *buffers)]


def _bits(truths: Array) -> Array:
    return np.packbits(truths, bitorder="little")


def _schema(kind: bytes, name: str, children: list[Any]) -> Any:
    encoded = name.encode()
    return _owning(_Schema(kind, encoded, None, _NULLABLE), children, [kind, encoded])


def _array(length: int, nulls: int, buffers: list[Array | None], children: list[Any]) -> Any:
    table = (_POINTER * len(buffers))(*(None if b is None else b.ctypes.data for b in buffers))
    array = _Array(length, nulls, 0, len(buffers), buffers=ctypes.addressof(table))
    return _owning(array, children, [table, buffers])


def _owning(node: Any, children: list[Any], memory: list[Any]) -> Any:
    table = (_POINTER * len(children))(*map(ctypes.addressof, children))
    node.n_children, node.children = len(children), ctypes.addressof(table)
    node.release, node.private_data = ctypes.cast(_RELEASES[type(node)], _POINTER), next(_keys)
    _owned[node.private_data] = table, children, memory
    return node


def _release(node: Any) -> None:
    """One that was released already, or moved elsewhere, has no `release`."""
    if node.release:
        for address in (_POINTER * node.n_children).from_address(node.children):
            _release(type(node).from_address(address))
        node.release = None
        del _owned[node.private_data]


def _in_capsule(node: Any, name: bytes) -> object:
    capsule = _capsule(ctypes.addressof(node), name, _DROP_CAPSULE)
    _in_capsules[id(capsule)] = node
    return capsule


_RELEASES = {
    _Schema: _CALLBACK(lambda address: _release(_Schema.from_address(address))),
    _Array: _CALLBACK(lambda address: _release(_Array.from_address(address))),
}
_DROP_CAPSULE = _CALLBACK(lambda address: _release(_in_capsules.pop(address)))
