#!/usr/bin/env bash
# Install the lowest versions that pyproject.toml allows. Then build the tiny config, the example studies and a new paper.
set -euo pipefail
cd "$(dirname "$0")/.."
home=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset PYTHONPATH

"${1:-python3}" -m venv "$scratch/venv"
PATH=$scratch/venv/bin:$PATH
python - > "$scratch/lowest.txt" <<'PYTHON'
import tomllib
with open("pyproject.toml", "rb") as file:
    print("\n".join(tomllib.load(file)["project"]["dependencies"]).replace(">=", "=="))
PYTHON
pip install --quiet --requirement "$scratch/lowest.txt" .

cd "$scratch"
optscape init ours
optscape build --directory ours --configfile "$home/tests/pipeline/tiny.yaml"
optscape sweep ours/machines.csv --epochs 2 --out sweep
optscape init --paper mine
optscape build --directory mine
echo "The lowest versions work: $(tr '\n' ' ' < lowest.txt)"
