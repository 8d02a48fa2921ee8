"""mem0's side of the recall benchmark. It runs in mem0's own environment, and is asked over standard input."""

import json
import os
import sys
import tempfile
import time

with tempfile.TemporaryDirectory() as folder:
    os.environ |= {"MEM0_TELEMETRY": "False", "MEM0_DIR": folder, "OPENAI_API_KEY": "unused"}
    replies, sys.stdout = sys.stdout, sys.stderr

    import mem0

    memory = mem0.Memory.from_config(
        {
            "embedder": {"provider": "huggingface", "config": {"model": "sentence-transformers/all-MiniLM-L6-v2"}},
            "vector_store": {"provider": "qdrant", "config": {"path": f"{folder}/qdrant", "embedding_model_dims": 384}},
            "history_db_path": f"{folder}/history.db",
        }
    )
    for text in json.loads(sys.stdin.readline()):
        memory.add(text, user_id="ana", infer=False)
    print(mem0.__version__, file=replies, flush=True)
    for line in sys.stdin:
        began = time.perf_counter()
        memory.search(json.loads(line), filters={"user_id": "ana"}, top_k=3)
        print(time.perf_counter() - began, file=replies, flush=True)
