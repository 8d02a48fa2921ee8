import os

import pytest

from memlayer import Memory
from memlayer.models.hub import BASE_MODELS
from tests.support.fake_llm import FakeLlm
from tests.support.postgres import PostgresServer
from tests.support.servers import ChromaServer, InProcessServer

# These start other processes, wait on timers, drive whole SDKs, or try hundreds of inputs.
SLOW_FILES = {
    "test_backup.py",
    "test_chat.py",
    "test_clients.py",
    "test_commands.py",
    "test_compaction.py",
    "test_cost.py",
    "test_embedders.py",
    "test_every_route.py",
    "test_export.py",
    "test_file_fuzz.py",
    "test_files.py",
    "test_forgetting_wordings.py",
    "test_generated_requests.py",
    "test_jobs.py",
    "test_langchain.py",
    "test_layers.py",
    "test_llm_extractor.py",
    "test_logs.py",
    "test_mcp.py",
    "test_model_download.py",
    "test_open_page.py",
    "test_operating.py",
    "test_outages.py",
    "test_packaging.py",
    "test_person_tokens.py",
    "test_responses.py",
    "test_retrieval_backends.py",
    "test_scale_out.py",
    "test_state_machine.py",
    "test_summaries.py",
}


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="Leave out the slow files, PostgreSQL and Chroma.")


def pytest_collection_modifyitems(config, items):
    if config.getoption("--quick"):
        config.hook.pytest_deselected(items=[item for item in items if is_slow(item)])
        items[:] = [item for item in items if not is_slow(item)]


def is_slow(item):
    parameters = item.callspec.params if hasattr(item, "callspec") else {}
    needs_server = parameters.get("backend") == "postgres" or {"postgres", "chroma"} & set(item.fixturenames)
    return item.path.name in SLOW_FILES or item.path.parent.name == "page" or needs_server


def pytest_configure(config):
    config.addinivalue_line("markers", "sqlite_only: about SQLite's own files, or about no database at all")
    config.addinivalue_line("markers", "postgres_only: about what only PostgreSQL does")


def pytest_sessionstart(session):
    """A service fetches the model for other languages in the background. Tests must not race that download."""
    if not hasattr(session.config, "workerinput"):
        for model in BASE_MODELS.values():
            model.fetch()


def pytest_generate_tests(metafunc):
    if "backend" in metafunc.fixturenames:
        only = [name for name in ("sqlite", "postgres") if metafunc.definition.get_closest_marker(f"{name}_only")]
        metafunc.parametrize("backend", only or ["sqlite", "postgres"], indirect=True)


@pytest.fixture(autouse=True)
def data_dir(tmp_path, monkeypatch):
    """A data folder for each test, and none of the developer's own settings."""
    for name in os.environ:
        if name.startswith(("MEMLAYER_", "OPENAI_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("MEMLAYER_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("MEMLAYER_RETRY_SECONDS", "0.01")
    return tmp_path / "data"


@pytest.fixture(scope="session")
def postgres():
    with PostgresServer() as postgres:
        yield postgres


@pytest.fixture
def backend(request, data_dir, monkeypatch):
    """Runs the test on each database in turn, and gives its name. `memory`, `server` and `api` ask for it."""
    if request.param == "sqlite":
        yield request.param
    else:
        with request.getfixturevalue("postgres").database() as url:
            monkeypatch.setenv("MEMLAYER_DATABASE_URL", url)
            yield request.param


@pytest.fixture
def memory(backend):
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
def server(backend):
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
