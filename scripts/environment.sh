# Sourced by the other scripts, from the top of the source tree.

python=${PYTHON:-python3}
export PIP_DISABLE_PIP_VERSION_CHECK=1

enter_venv() {
  [ -x "$1/bin/python" ] || "$python" -m venv "$1"
  export VIRTUAL_ENV=$PWD/$1 PATH=$PWD/$1/bin:$PATH
}

# .venv shares nothing with the machine's Python, so pinning torch there replaces nobody's.
enter_simulator_venv() {
  enter_venv .venv
  unset PYTHONPATH
  python -m pip install --quiet torch==2.13.0 "$@"
}
