"""A voxel model as VTK image data, which ParaView opens."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
from lxml import etree

from ..core.table import Array
from .voxels import VoxelModel


def write_vti(path: Path, model: VoxelModel, arrays: Mapping[str, Array], metres: float) -> None:
    """`arrays` are (level, row, column), from the top and the north."""
    x_min, y_min, _, _ = model.grid.bounds
    extent = f"0 {model.grid.width} 0 {model.grid.height} 0 {len(model.tops)}"
    cell = model.grid.cell / metres
    root = etree.Element(
        "VTKFile", type="ImageData", version="1.0", byte_order="LittleEndian", header_type="UInt64"
    )
    origin = f"{x_min / metres} {y_min / metres} {model.tops[-1] - model.step}"
    image = etree.SubElement(
        root, "ImageData", WholeExtent=extent, Origin=origin, Spacing=f"{cell} {cell} {model.step}"
    )
    cells = etree.SubElement(
        etree.SubElement(image, "Piece", Extent=extent), "CellData", Scalars=next(iter(arrays))
    )
    size = 4 * model.grid.width * model.grid.height * len(model.tops)
    for i, name in enumerate(arrays):
        printable = "".join(filter(str.isprintable, name))
        etree.SubElement(
            cells,
            "DataArray",
            type="Float32",
            Name=printable,
            format="appended",
            offset=str(i * (size + 8)),
        )
    etree.SubElement(root, "AppendedData", encoding="raw").text = "_"
    head, _, tail = etree.tostring(root, encoding="utf-8").rpartition(b"</AppendedData>")
    with path.open("wb") as file:
        file.write(head)
        for values in arrays.values():
            file.write(size.to_bytes(8, "little"))
            for level in values[::-1]:
                file.write(np.asarray(level[::-1], dtype="<f4").tobytes())
        file.write(b"\n</AppendedData>" + tail)
