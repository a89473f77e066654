import pytest

from helpers import read_delivery
from samples import CRS


@pytest.fixture
def read(tmp_path_factory):
    """Reads files given as {name: content}. Those that state no CRS are in the samples' own."""

    def read_contents(files, **units):
        folder = tmp_path_factory.mktemp("delivery")
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_delivery(folder, units=units, crs=CRS)

    return read_contents
