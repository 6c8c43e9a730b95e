import pickle

import pytest

from paceline.problems.mip import MipReader


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("modèles à lire")

    def read(name, content):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return pickle.loads(pickle.dumps(MipReader())).read(folder / name)

    return read
