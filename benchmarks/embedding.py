"""Time embedding on a CPU beside sentence-transformers, by default and at its quickest.

Its ONNX back end needs an older transformers, so it runs in an environment of its own.
"""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.preprocessing import normalize

from benchmarks import harness, tables
from benchmarks.processes import cost
from rplib.models import ENCODERS

TABLES = {"lines": 10_000, "letters": 600}
CHECKPOINT = ENCODERS["minilm"].checkpoint
_TIMED = """
import json, numpy, time
texts = json.load(open("texts.json"))
{}
began = time.perf_counter()
vectors = embed(texts)
print(time.perf_counter() - began)
numpy.save("vectors", vectors)
"""
# sentence-transformers reads 256 tokens of a text with this checkpoint.
_OURS = f"""
from rplib.models.encoders import FrozenEncoder
embed = FrozenEncoder({CHECKPOINT!r}, 256).fit([]).transform
"""
_THEIRS = "from sentence_transformers import SentenceTransformer as S; embed = S({}).encode"
_EXPORT = f"""
import sys, sentence_transformers as st, onnxruntime
model = st.SentenceTransformer({CHECKPOINT!r}, backend="onnx", model_kwargs={{"export": True}})
model.save("exported")
st.export_optimized_onnx_model(model, "O3", "exported")
st.export_dynamic_quantized_onnx_model(model, sys.argv[1], "exported", file_suffix="int8")
print(f"sentence-transformers {{st.__version__}}, onnxruntime {{onnxruntime.__version__}}")
"""
_ONNX = "'exported', backend='onnx', model_kwargs={{'file_name': 'onnx/model_{}.onnx'}}"
RIVALS = {
    "default": repr(CHECKPOINT),
    "bfloat16": f"{CHECKPOINT!r}, model_kwargs={{'dtype': 'bfloat16'}}",
    "ONNX, optimised": _ONNX.format("O3"),
    "ONNX, int8": _ONNX.format("int8"),
}


def measure(python: str, instructions: str) -> dict[str, Any]:
    """Embed each table with each contender. The ONNX files are made beforehand, and not timed."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        versions = cost(folder, ["-c", _EXPORT, instructions], python).printed.splitlines()[-1]
        contenders: dict[str, tuple[str, str, dict[str, str]]]
        contenders = {f"theirs: {n}": (_THEIRS.format(s), python, {}) for n, s in RIVALS.items()}
        contenders["rplib"] = _OURS, sys.executable, {}
        contenders["rplib: float32"] = _OURS, sys.executable, {"RPLIB_PRECISION": "float32"}
        for table, size in TABLES.items():
            file = Path(folder, tables.written(folder, table, size))
            texts = pd.read_csv(file, keep_default_na=False)["text"].drop_duplicates().tolist()
            Path(folder, "texts.json").write_text(json.dumps(texts))
            found = []
            for name, (code, interpreter, variables) in contenders.items():
                spent = cost(folder, ["-c", _TIMED.format(code)], interpreter, variables)
                found.append(normalize(np.load(Path(folder, "vectors.npy"))))
                rows.append(
                    {"table": table, "texts": len(texts), "contender": name}
                    | {"seconds": spent.seconds, "embedding": float(spent.printed.split()[-1])}
                    | {"least_cosine": float((found[0] * found[-1]).sum(axis=1).min())}
                )
                print(rows[-1], file=sys.stderr)
    return {"rival": versions, "cases": rows}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("python", help="the Python of an environment that has the rival")
    sets = ["avx512_vnni", "avx512", "avx2", "arm64"]
    parser.add_argument("--instructions", choices=sets, default=sets[0], help="for its int8 model")
    harness.main(parser, measure)
