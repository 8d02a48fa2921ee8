import os

import pytest

from memlayer import Memory
from tests.fake_llm import FakeLlm
from tests.servers import ChromaServer, InProcessServer


@pytest.fixture(autouse=True)
def data_dir(tmp_path, monkeypatch):
    """A data folder for each test, and none of the developer's own settings."""
    for name in os.environ:
        if name.startswith(("MEMLAYER_", "OPENAI_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("MEMLAYER_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("MEMLAYER_RETRY_SECONDS", "0.01")
    return tmp_path / "data"


@pytest.fixture
def memory():
    with Memory() as memory:
        yield memory


@pytest.fixture
def llm(monkeypatch):
    """Ask for it before `memory`, `server` or `api`, which read the settings that it makes."""
    with FakeLlm() as llm:
        monkeypatch.setenv("OPENAI_BASE_URL", llm.url)
        monkeypatch.setenv("MEMLAYER_LLM_MODEL", "loopback")
        yield llm


@pytest.fixture
def server():
    with InProcessServer() as server:
        yield server


@pytest.fixture
def api(server):
    """An HTTP client with the default tenant's service key."""
    return server.client()


@pytest.fixture(scope="session")
def chroma(tmp_path_factory):
    with ChromaServer(tmp_path_factory.mktemp("chroma")) as chroma:
        yield chroma
