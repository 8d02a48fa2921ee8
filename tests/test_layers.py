"""What may import what, and what must stay out of a start."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

from memlayer import Memory

ROOT = Path(__file__).parents[1]
HEAVY = {"alembic", "chromadb", "langchain", "mcp", "openai", "procrastinate", "sentence_transformers", "torch"}
SERVER_START = """
from api.app import create_app
from memlayer.runtime import Runtime
from memlayer.settings import Settings
runtime = Runtime(Settings.load(database_url=""))
runtime.prepare()
create_app(runtime)
"""


def imported_by(package):
    nodes = [node for path in (ROOT / package).rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))]
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module]
    return {name.partition(".")[0] for name in names}


def loaded_by(code):
    printed = subprocess.check_output([sys.executable, "-c", f"{code}\nimport sys; print(*sys.modules)"], cwd=ROOT)
    return set(printed.decode().split())


@pytest.mark.parametrize(
    ("package", "above"),
    [("memlayer", {"api", "workers", "fastapi", "starlette"}), ("workers", {"api", "fastapi"}), ("api", set())],
)
def test_a_layer_imports_nothing_from_above_or_from_outside_the_wheel(package, above):
    assert "memlayer" in imported_by(package)
    assert imported_by(package) & (above | {"tests", "training", "benchmarks"}) == set()


def test_the_command_line_loads_no_store_or_model_until_it_needs_one():
    assert loaded_by("import api.cli") & (HEAVY | {"fastapi", "onnxruntime", "sqlalchemy"}) == set()


def test_a_server_starts_without_the_heavy_libraries():
    Memory(database_url="").close()  # only the first start needs Alembic
    assert loaded_by(SERVER_START) & HEAVY == set()


def test_the_libraries_telemetry_is_off_before_they_load(monkeypatch):
    for name in ("ORT_DISABLE_TELEMETRY", "HF_HUB_DISABLE_TELEMETRY"):
        monkeypatch.delenv(name, raising=False)
    code = "import memlayer.models, os; assert os.environ['ORT_DISABLE_TELEMETRY'] == '1'"
    assert loaded_by(code) & {"onnxruntime", "huggingface_hub"} == set()
