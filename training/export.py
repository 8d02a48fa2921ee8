"""Write a trained model in the form that `memlayer.models.tuned` reads."""

import hashlib
import io
import json
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import torch

from memlayer.models.tuned import SHIPPED, BaseWeights, recipe
from training.checkpoints import data_hash
from training.loop import Model
from training.quantizing import quantize, scale_by_token

INPUTS = ("words", "types", "mask")
STEP = 0.5  # in standard deviations of a row's differences: about three bits a weight once compressed


def export(model: Model, name: str, folders: Sequence[str] = ()) -> None:
    """`folders` hold the data that it was trained on."""
    folder, encoder = SHIPPED / name, model.encoder
    folder.mkdir(parents=True, exist_ok=True)
    graph, used = _graph(model)
    quantized = quantize(graph)
    if model.scales_by_token:
        scale_by_token(graph)
    base = BaseWeights(encoder.base.file(encoder.base.weights))
    arrays: dict[str, Any] = {}
    tensors: dict[str, str | None] = {}
    for key, tensor in model.named_parameters():
        if key not in used:
            continue
        values = tensor.detach().numpy()
        tensors[key] = base_name = (
            encoder.base_names.get(key.removeprefix("encoder.tensors.")) if values.ndim == 2 else None
        )
        if base_name:
            difference = values - base.tensor(base_name)
            scale = np.maximum(
                difference.std(axis=1, keepdims=True) * STEP, np.abs(difference).max(axis=1, keepdims=True) / 127
            )
            arrays[key] = np.round(difference / np.maximum(scale, 1e-12)).astype(np.int8)
            arrays[f"{key}:scale"] = scale
        else:
            arrays[key] = values
    np.savez_compressed(folder / "weights.npz", **arrays)
    (folder / "graph.onnx").write_bytes(graph.SerializeToString())
    version = hashlib.sha256((folder / "weights.npz").read_bytes()).hexdigest()[:12]
    content = {
        "base": encoder.base.repository,
        "version": version,
        "data": {folder: data_hash([folder]) for folder in sorted(folders)},
        "max_tokens": model.max_tokens,
        "thresholds": {},
        "word_table": encoder.word_table,
        "tensors": tensors,
        "int8": quantized,
    }
    write_recipe(name, content)


def set_thresholds(name: str, thresholds: dict[str, float]) -> None:
    write_recipe(name, recipe(name) | {"thresholds": thresholds})


def write_recipe(name: str, content: dict[str, Any]) -> None:
    (SHIPPED / name / "recipe.json").write_text(json.dumps(content, indent=1) + "\n")


def _graph(model: Model) -> tuple[onnx.ModelProto, set[str]]:
    """The graph, with each weight declared as external data that the loader supplies."""
    ids = torch.ones((2, 9), dtype=torch.long)
    file = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model.eval(),
            (model.encoder.words(ids), ids * 0, ids),
            file,  # type: ignore[arg-type]
            input_names=INPUTS,
            output_names=model.output_names,
            dynamic_axes={name: {0: "batch", 1: "tokens"} for name in INPUTS},
            export_params=False,
            do_constant_folding=False,
            opset_version=17,
            dynamo=False,
        )
    proto = onnx.load_from_string(file.getvalue())
    shapes = {name: tensor.shape for name, tensor in model.named_parameters()}
    weights = [port for port in proto.graph.input if port.name in shapes]
    for port in weights:
        declared = proto.graph.initializer.add(name=port.name, data_type=onnx.TensorProto.FLOAT, dims=shapes[port.name])
        declared.data_location = onnx.TensorProto.EXTERNAL
        declared.external_data.add(key="location", value="weights.npz")
    used = {port.name for port in weights}
    for port in weights:
        proto.graph.input.remove(port)
    for node in proto.graph.node:
        node.doc_string = ""  # holds the paths of the machine that traced it
    return proto, used
