import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def shared_store(tmp_path_factory, worker_id):
    """Keeps tests out of the user's own store. Tests that leave their tables intact share this one."""
    base = tmp_path_factory.getbasetemp()
    folder = (base if worker_id == "master" else base.parent) / "shared"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PDBGEN_STORE", str(folder / "store"))
        patch.setenv("PDBGEN_CACHE", str(folder / "cache"))
        yield


@pytest.fixture
def own_store(tmp_path, monkeypatch):
    monkeypatch.setenv("PDBGEN_STORE", str(tmp_path / "store"))
    monkeypatch.setenv("PDBGEN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "store"


@pytest.fixture(scope="module")
def s3():
    import boto3
    import requests
    from moto.server import ThreadedMotoServer

    (server := ThreadedMotoServer("127.0.0.1", 0, verbose=False)).start()
    with pytest.MonkeyPatch.context() as patch:
        settings = {"ACCESS_KEY_ID": "tests", "SECRET_ACCESS_KEY": "not-a-real-secret", "EC2_METADATA_DISABLED": "true"}
        settings |= {"ENDPOINT_URL": "http://{}:{}".format(*server.get_host_and_port()), "DEFAULT_REGION": "us-east-1"}
        for name, value in settings.items():
            patch.setenv(f"AWS_{name}", value)
        (client := boto3.client("s3")).create_bucket(Bucket="team")
        yield client
        requests.post(f"{settings['ENDPOINT_URL']}/moto-api/reset")
    server.stop()
