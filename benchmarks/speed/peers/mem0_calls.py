"""mem0 with no LLM. It is told the texts of each store, then `[store, operation, *arguments]`.

It answers with the seconds, and the id of what it added.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Callable
from typing import Any

OPERATIONS: dict[str, Callable[..., Any]] = {
    "search": lambda memory, query, k: memory.search(query, filters={"user_id": "ana"}, top_k=k),
    "add": lambda memory, said: memory.add(said, user_id="ana", infer=False),
    "list": lambda memory, count: memory.get_all(filters={"user_id": "ana"}, top_k=count),
    "edit": lambda memory, card_id, text: memory.update(card_id, text),
    "delete": lambda memory, card_id: memory.delete(card_id),
}


def filled(folder: str, texts: list[str]) -> Any:
    import mem0
    from fastembed import SparseTextEmbedding
    from spacy.lang.en.stop_words import STOP_WORDS

    os.mkdir(folder)
    memory = mem0.Memory.from_config(
        {
            "embedder": {"provider": "huggingface", "config": {"model": "sentence-transformers/all-MiniLM-L6-v2"}},
            "vector_store": {"provider": "qdrant", "config": {"path": f"{folder}/qdrant", "embedding_model_dims": 384}},
            "history_db_path": f"{folder}/history.db",
        }
    )
    # Its BM25 would download a list of stop words, and stay off without a word if it could not.
    keywords = SparseTextEmbedding("Qdrant/bm25", specific_model_path=folder, stopwords=set(STOP_WORDS))
    for store in (memory.vector_store, memory.entity_store):
        store._bm25_encoder = keywords
    for text in texts:
        memory.add(text, user_id="ana", infer=False)
    return memory


def main() -> None:
    replies, sys.stdout = sys.stdout, sys.stderr
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder, "OPENAI_API_KEY": "unused"}
        import en_core_web_sm  # noqa: F401 (mem0 would try to download it)
        import mem0

        stores = {name: filled(f"{folder}/{name}", texts) for name, texts in json.loads(input()).items()}
        print(json.dumps(mem0.__version__), file=replies, flush=True)
        for name, operation, *arguments in map(json.loads, sys.stdin):
            began = time.perf_counter()
            result = OPERATIONS[operation](stores[name], *arguments)
            seconds = time.perf_counter() - began
            added = result["results"][0]["id"] if operation == "add" else None
            print(json.dumps([seconds, added]), file=replies, flush=True)


if __name__ == "__main__":
    main()
