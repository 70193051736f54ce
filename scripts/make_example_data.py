# /// script
# dependencies = ["numpy", "pandas", "sentence-transformers"]
# ///
"""Remakes the files in lib/overparam/userdata/data.

    pip download --no-deps ISLP==0.6.0
    apt-get install wordnet-base
    uv run scripts/make_example_data.py islp-0.6.0-*.whl /usr/share/wordnet/data.noun

The model is downloaded from Hugging Face.
"""

import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from sentence_transformers import SentenceTransformer

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
CLASSES = {"05": "animal", "13": "food", "20": "plant"}  # WordNet's lexicographer files
ROWS_A_CLASS = 400
DATA = Path(__file__).parents[1] / "lib" / "overparam" / "userdata" / "data"


def genes(wheel: Path) -> None:
    with zipfile.ZipFile(wheel) as package:
        for name, part in (("genes", "train"), ("genes_test", "test")):
            X, y = (pd.read_csv(package.open(f"ISLP/data/Khan_{v}{part}.csv")) for v in "xy")
            np.savez_compressed(
                DATA / name, X=X.to_numpy("float32"), labels=y["x"].to_numpy("int8")
            )


def definitions(nouns: Path) -> None:
    lines = [line for line in nouns.read_text("utf-8").splitlines() if not line.startswith(" ")]
    entries = pd.DataFrame(
        (line[:8], CLASSES.get(line[9:11]), line.partition(" | ")[2].strip()) for line in lines
    ).set_axis(["offset", "label", "text"], axis=1)
    usable = entries.dropna().drop_duplicates("text", keep=False)
    chosen = usable.groupby("label").sample(ROWS_A_CLASS, random_state=0)
    np.savez_compressed(
        DATA / "definitions",
        X=SentenceTransformer(MODEL, device="cpu").encode(chosen["text"].tolist()),
        labels=chosen["label"].to_numpy(str),
        offsets=chosen["offset"].to_numpy(str),
    )


if __name__ == "__main__":
    genes(Path(sys.argv[1]))
    definitions(Path(sys.argv[2]))
