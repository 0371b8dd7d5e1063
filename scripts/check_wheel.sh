#!/usr/bin/env bash
# Builds the sdist and a wheel from it, into dist/. Then uses that wheel as a new user would: in a
# fresh environment, away from the source tree. The last commit, from its git URL, is tried too.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/environment.sh

enter_test_venv
rm -rf dist
python -m build --quiet --config-setting=build-dir=build/wheel
wheel=$(realpath dist/*.whl)

contents=$(python -m zipfile --list "$wheel")
for typed in py.typed _native.pyi; do
  grep -q "^ascend_scatter/$typed " <<<"$contents" || { echo "The wheel lacks $typed."; exit 1; }
done
# The ACL stand-in's libraries carry CANN's names, and would hide the real ones.
if grep '\.so ' <<<"$contents" | grep -v '^ascend_scatter/_native\.'; then
  echo "The wheel has a library besides _native."
  exit 1
fi

repository=$PWD
elsewhere=$(mktemp -d)
trap 'rm -rf "$elsewhere"' EXIT
cp examples/demo.py "$elsewhere"
cd "$elsewhere"
enter_simulator_venv "$wheel"
ascend-scatter info
python demo.py
python -m pip install --quiet --force-reinstall --no-deps --config-settings=build-dir=build/wheel \
  "git+file://$repository"
python demo.py
