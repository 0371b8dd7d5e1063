#!/usr/bin/env bash
# Checks the GitHub workflows with actionlint. It needs micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."

prefix=$PWD/build/actionlint
[ -x "$prefix/bin/actionlint" ] ||
  micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge actionlint=1.7.11
"$prefix/bin/actionlint" .github/workflows/*.yml
