import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def shared_store(tmp_path_factory):
    """Keeps tests out of the user's own store. Tests that leave their tables intact share this one."""
    folder = tmp_path_factory.mktemp("shared")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PDBGEN_STORE", str(folder / "store"))
        patch.setenv("PDBGEN_CACHE", str(folder / "cache"))
        yield


@pytest.fixture
def own_store(tmp_path, monkeypatch):
    monkeypatch.setenv("PDBGEN_STORE", str(tmp_path / "store"))
    monkeypatch.setenv("PDBGEN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "store"
