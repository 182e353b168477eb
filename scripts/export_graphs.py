#!/usr/bin/env python3
"""Regenerate the weight-free ONNX graphs that are embedded in the binary.

    pip install torch==2.16.0 transformers==4.57.6 onnx==1.24.0
    export_graphs.py MODELS OUT [NAME]...

MODELS holds `<owner>/<name>/{config.json,model.safetensors}` at the revisions pinned in
`catalog.rs`. Each graph refers to its weights by offset into the data file that `weights.rs`
writes: every float tensor of the safetensors file, in file order, as f32, with nothing between. The linear
layers of the models in `INT8` refer instead to the integers that `int8.rs` makes as a model is loaded.
"""

from __future__ import annotations

import argparse
import gzip
import io
import json
import math
from pathlib import Path

import onnx
import torch
from onnx import TensorProto, helper
from transformers import AutoModel, AutoModelForQuestionAnswering, AutoModelForSequenceClassification

DATA_FILE = "weights.data"
MODELS = {
    "rerank": "cross-encoder/ms-marco-MiniLM-L6-v2",
    "nli": "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "span": "deepset/tinyroberta-squad2",
    "embed": "sentence-transformers/all-MiniLM-L6-v2",
    "embed-multilingual": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "rerank-multilingual": "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1",
}
# The inference model is left out: rounding moves its logits eight times as far as the reranker's.
INT8 = set(MODELS) - {"nli"}
# The `LOCATION` of `int8.rs`.
INT8_LOCATION = "int8.data"
# A layer with fewer outputs than this gives the logits themselves, and is not worth rounding.
LEAST_INT8_ROWS = 64
# By the first word of a graph's name.
CLASSES = {
    "rerank": AutoModelForSequenceClassification,
    "nli": AutoModelForSequenceClassification,
    "span": AutoModelForQuestionAnswering,
    "embed": AutoModel,
}

# DeBERTa's helpers are decorated with this, which newer PyTorch lacks. Tracing does not need it.
vars(torch.jit).setdefault("script", lambda function: function)


class Logits(torch.nn.Module):
    """One unpadded sequence in, one tensor out, so that all graphs are run alike."""

    def __init__(self, model: torch.nn.Module, job: str) -> None:
        super().__init__()
        self.model = model
        self.job = job

    def forward(self, ids: torch.Tensor, types: torch.Tensor | None = None) -> torch.Tensor:
        segments = {} if types is None else {"token_type_ids": types}
        out = self.model(input_ids=ids, **segments)
        if self.job == "embed":
            return out.last_hidden_state.mean(dim=1)
        return torch.cat([out.start_logits, out.end_logits]) if self.job == "span" else out.logits


def trace(folder: Path, job: str) -> onnx.ModelProto:
    """Export without constant folding, which would rename and transpose the weights."""
    model = CLASSES[job].from_pretrained(folder, attn_implementation="eager", dtype=torch.float32)
    names = ["input_ids"]
    if getattr(model.config, "type_vocab_size", 0) > 1:
        names.append("token_type_ids")
    buffer = io.BytesIO()
    torch.onnx.export(
        Logits(model, job).eval(),
        tuple(torch.zeros(1, 8, dtype=torch.int64) for _ in names),
        buffer,  # type: ignore[arg-type]
        input_names=names,
        output_names=["logits"],
        dynamic_axes={name: {1: "tokens"} for name in names}
        | ({"logits": {1: "tokens"}} if job == "span" else {}),
        opset_version=17,
        do_constant_folding=False,
        dynamo=False,
    )
    return onnx.load_from_string(buffer.getvalue())


def layout(safetensors: Path) -> dict[str, tuple[int, int]]:
    """The offset and length of each tensor in the data file."""
    with safetensors.open("rb") as file:
        header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
    header.pop("__metadata__", None)
    places, offset = {}, 0
    for name, tensor in sorted(header.items(), key=lambda item: item[1]["data_offsets"]):
        if tensor["dtype"] in ("F16", "F32"):
            length = 4 * math.prod(tensor["shape"])
            places[name] = (offset, length)
            offset += length
    return places


def externalise(graph: onnx.GraphProto, places: dict[str, tuple[int, int]]) -> None:
    """Replace the bytes of each weight by its place in the data file."""
    for tensor in graph.initializer:
        if tensor.data_type != TensorProto.FLOAT:
            continue
        refer(tensor, DATA_FILE, *places[tensor.name.removeprefix("model.")])


def refer(tensor: TensorProto, location: str, offset: int, length: int) -> TensorProto:
    tensor.ClearField("raw_data")
    tensor.data_location = TensorProto.EXTERNAL
    for key, value in (("location", location), ("offset", offset), ("length", length)):
        tensor.external_data.add(key=key, value=str(value))
    return tensor


def quantise(graph: onnx.GraphProto) -> list[dict[str, int]]:
    """Compute each linear layer in integers, and list the matrices that `int8.rs` is to round.

    Each token's input has a scale of its own, so that one token's outliers cost the others nothing.
    """
    weights = {tensor.name: tensor for tensor in graph.initializer}
    transposed = {
        node.output[0]: weights[node.input[0]]
        for node in graph.node
        if node.op_type == "Transpose"
        and node.input[0] in weights
        and weights[node.input[0]].dims[0] >= LEAST_INT8_ROWS
    }
    added = [
        helper.make_tensor("int8.step", TensorProto.FLOAT, [], [1 / 127]),
        helper.make_tensor("int8.shift", TensorProto.FLOAT, [], [128.5]),
        helper.make_tensor("int8.zero", TensorProto.UINT8, [], [128]),
    ]
    nodes, matrices, rounded_inputs, end = [], [], set(), 0
    for node in graph.node:
        if node.output[0] in transposed:
            continue
        if node.op_type != "MatMul" or node.input[1] not in transposed:
            nodes.append(node)
            continue
        x, weight, y = node.input[0], transposed[node.input[1]], node.output[0]
        rows, columns = weight.dims
        offset = next(int(entry.value) for entry in weight.external_data if entry.key == "offset")
        matrices.append({"offset": offset, "rows": rows, "columns": columns})
        scales = TensorProto(name=f"{y}.scales", data_type=TensorProto.FLOAT, dims=[rows])
        integers = TensorProto(name=f"{y}.weights", data_type=TensorProto.INT8, dims=[columns, rows])
        added += [
            refer(scales, INT8_LOCATION, end, 4 * rows),
            refer(integers, INT8_LOCATION, end + 4 * rows, rows * columns),
        ]
        end += rows * (4 + columns)
        if x not in rounded_inputs:
            rounded_inputs.add(x)
            # Adding and casting rounds as QuantizeLinear does, and is faster in rten.
            nodes += [
                helper.make_node("Abs", [x], [f"{x}.abs"]),
                helper.make_node("ReduceMax", [f"{x}.abs"], [f"{x}.max"], axes=[-1], keepdims=1),
                helper.make_node("Mul", [f"{x}.max", "int8.step"], [f"{x}.scale"]),
                helper.make_node("Div", [x, f"{x}.scale"], [f"{x}.steps"]),
                helper.make_node("Add", [f"{x}.steps", "int8.shift"], [f"{x}.shifted"]),
                helper.make_node("Cast", [f"{x}.shifted"], [f"{x}.u8"], to=TensorProto.UINT8),
            ]
        nodes += [
            helper.make_node("MatMulInteger", [f"{x}.u8", integers.name, "int8.zero"], [f"{y}.i32"]),
            helper.make_node("Cast", [f"{y}.i32"], [f"{y}.f32"], to=TensorProto.FLOAT),
            helper.make_node("Mul", [f"{y}.f32", scales.name], [f"{y}.scaled"]),
            helper.make_node("Mul", [f"{y}.scaled", f"{x}.scale"], [y]),
        ]
    replaced = {weight.name for weight in transposed.values()}
    kept = [tensor for tensor in graph.initializer if tensor.name not in replaced]
    del graph.node[:], graph.initializer[:]
    graph.node.extend(nodes)
    graph.initializer.extend(kept + added)
    return matrices


def weights_first(graph: onnx.GraphProto) -> None:
    """Compute each linear layer `x @ W.T` as `(W @ x.T).T`.

    rten reads the left side of a product where it lies, but copies the right side into another
    layout. With the weights on the left they are used straight from the mapped file.
    """
    weights = {tensor.name for tensor in graph.initializer}
    transposed = {
        node.output[0]: node.input[0]
        for node in graph.node
        if node.op_type == "Transpose" and node.input[0] in weights
    }
    nodes = []
    for node in graph.node:
        if node.op_type == "MatMul" and node.input[1] in transposed:
            x, weight, y = node.input[0], transposed[node.input[1]], node.output[0]
            nodes += [
                helper.make_node("Transpose", [x], [f"{y}.x"], perm=[0, 2, 1]),
                helper.make_node("MatMul", [weight, f"{y}.x"], [f"{y}.y"]),
                helper.make_node("Transpose", [f"{y}.y"], [y], perm=[0, 2, 1]),
            ]
        elif node.output[0] not in transposed:
            nodes.append(node)
    del graph.node[:]
    graph.node.extend(nodes)


def main() -> None:
    parser = argparse.ArgumentParser(description="Regenerate the weight-free ONNX graphs.")
    parser.add_argument("models", type=Path, help="folder of downloaded models")
    parser.add_argument("out", type=Path, help="folder for the graphs")
    parser.add_argument("names", nargs="*", default=list(MODELS), help="only these graphs")
    args = parser.parse_args()
    args.out.mkdir(parents=True, exist_ok=True)
    for name in args.names:
        repo = MODELS[name]
        model = trace(args.models / repo, name.split("-")[0])
        externalise(model.graph, layout(args.models / repo / "model.safetensors"))
        if name in INT8:
            (args.out / f"{name}.int8.json").write_text(json.dumps(quantise(model.graph)) + "\n")
        weights_first(model.graph)
        packed = gzip.compress(model.SerializeToString(), mtime=0)
        (args.out / f"{name}.onnx.gz").write_bytes(packed)
        print(f"{name}: {len(packed)} bytes")


if __name__ == "__main__":
    main()
