"""Has NumPy evaluate formulas, and writes its answers to formula/testdata.

Run it with NumPy 2 after changing a case: python scripts/oracle/generate.py
"""

import gzip
import json
from pathlib import Path

import algorithms
import aliasing
import arrays
import ends
import language
import printing
import ranges
import reductions
import statements
from answers import encode_group

TOPICS = {
    "language": language.groups,
    "arrays": arrays.groups,
    "reductions": reductions.groups,
    "algorithms": algorithms.groups,
    "printing": printing.groups,
    "aliasing": aliasing.groups,
    "statements": statements.groups,
    "ranges": ranges.groups,
    "ends": ends.groups,
}


def main() -> None:
    folder = Path(__file__).resolve().parents[2] / "formula" / "testdata"
    for topic, groups in TOPICS.items():
        encoded = [encode_group(group) for group in groups()]
        text = json.dumps(encoded, separators=(",", ":"))
        packed = gzip.compress(text.encode(), mtime=0)
        (folder / f"{topic}.json.gz").write_bytes(packed)
        count = sum(len(group["cases"]) for group in encoded)
        print(f"{topic}: {count} cases, {len(packed)} bytes")


if __name__ == "__main__":
    main()
