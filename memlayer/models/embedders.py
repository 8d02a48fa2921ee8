"""Text to unit vectors."""

import os
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Protocol

import numpy as np

from memlayer.arrays import Floats, unit
from memlayer.lazy import Lazy
from memlayer.models.hub import MINILM_ONNX
from memlayer.models.runner import in_parallel, load_tokenizer, open_session
from memlayer.schema.errors import Misconfigured

if TYPE_CHECKING:
    from sentence_transformers import SentenceTransformer

MAX_TOKENS = 256
MAX_CHARS = 4_000  # more than those tokens can hold; spares the tokenizer the rest


class Embedder(Protocol):
    name: str
    width: int

    def embed(self, texts: Sequence[str]) -> Floats:
        """Cards and passages."""

    def embed_query(self, text: str) -> Floats:
        """A request, which some models are trained to read otherwise."""


class OnnxEmbedder:
    """all-MiniLM-L6-v2 in int8."""

    name = MINILM_ONNX.repository
    width = 384

    def __init__(self) -> None:
        self._tokenizer = load_tokenizer(MINILM_ONNX, MAX_TOKENS)
        self._session = open_session(MINILM_ONNX.file(MINILM_ONNX.weights))

    def count_tokens(self, text: str) -> int:
        """With the two that open and close every text."""
        return len(self._tokenizer.encode(text[:MAX_CHARS]).ids)

    def token_states(self, text: str) -> Floats:
        ids = np.array([self._tokenizer.encode(text[:MAX_CHARS]).ids], np.int64)
        feeds = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return np.asarray(self._session.run(None, feeds)[0][0])

    def embed(self, texts: Sequence[str]) -> Floats:
        # One at a time: int8 scales span a whole batch, so a text's vector would depend on its neighbours.
        return np.array(in_parallel(self.embed_query, texts), np.float32).reshape(-1, self.width)

    def embed_query(self, text: str) -> Floats:
        return pool(self.token_states(text))


class SentenceTransformerEmbedder:
    """Any sentence-transformers model, with the query and document prompts that it declares."""

    def __init__(self, name: str) -> None:
        try:
            self._model = _load(name)
        except ImportError:
            raise Misconfigured(
                'MEMLAYER_EMBEDDING_MODEL needs an extra. In the checkout, run: pip install ".[sentence-transformers]"'
            ) from None
        except (OSError, ValueError) as error:
            raise Misconfigured(
                f"The embedding model {name!r} cannot be loaded ({type(error).__name__}). Set "
                "MEMLAYER_EMBEDDING_MODEL to a model's folder, or to its name on huggingface.co while connected."
            ) from error
        self._query_prompt = self._prompt("query")
        self._document_prompt = self._prompt("document", "passage", "corpus")
        self.name = name + self._document_prompt  # stored vectors are made again when this changes
        self.width: int = len(self.embed_query("width"))

    def embed(self, texts: Sequence[str]) -> Floats:
        starts = [text[:MAX_CHARS] for text in texts]
        vectors = self._model.encode_document(starts, prompt=self._document_prompt, show_progress_bar=False)
        return unit(np.asarray(vectors, np.float32).reshape(-1, self.width))

    def embed_query(self, text: str) -> Floats:
        vector = self._model.encode_query(text[:MAX_CHARS], prompt=self._query_prompt, show_progress_bar=False)
        return unit(np.asarray(vector, np.float32))

    def _prompt(self, *names: str) -> str:
        # The library gives every model an empty "document" prompt, and would take that over a declared "passage".
        declared = (self._model.prompts.get(name) for name in (*names, self._model.default_prompt_name or ""))
        return next(filter(None, declared), "")


def _load(name: str) -> "SentenceTransformer":
    from sentence_transformers import SentenceTransformer

    if _has_layout_cached(name):
        with suppress(OSError):  # a download was interrupted, and goes on below
            return SentenceTransformer(name, local_files_only=True)  # or it asks the hub for updates at every start
    return SentenceTransformer(name)


def _has_layout_cached(name: str) -> bool:
    """Offline, weights that another library cached without `modules.json` would load with the wrong pooling."""
    from huggingface_hub import try_to_load_from_cache

    if os.path.isdir(name):
        return False
    repository = name if "/" in name else f"sentence-transformers/{name}"
    cache = os.environ.get("SENTENCE_TRANSFORMERS_HOME")
    return try_to_load_from_cache(repository, "modules.json", cache) is not None


def pool(token_states: Floats) -> Floats:
    return unit(token_states.mean(axis=0))


onnx_embedder = Lazy(OnnxEmbedder)
