import pytest

from helpers import read_delivery


@pytest.fixture
def read(tmp_path_factory):
    """Reads files given as {name: content}."""

    def read_contents(files, **units):
        folder = tmp_path_factory.mktemp("delivery")
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_delivery(folder, units=units)

    return read_contents
