# Builds the device code with Huawei's compiler. A hosted runner has no NPU, so nothing is run.
name: Device build

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    name: CANN ${{ matrix.cann }}
    runs-on: ubuntu-24.04
    timeout-minutes: 300
    strategy:
      fail-fast: false
      matrix:
        include:
          - cann: 8.5.0
            python: "3.11"
          - cann: 9.1.0
            python: "3.12"
    container: quay.io/ascend/cann:${{ matrix.cann }}-910b-ubuntu22.04-py${{ matrix.python }}
    steps:
      - uses: actions/checkout@v4
      - run: apt-get update && apt-get install --yes binutils cmake g++ make
      - name: Build both device products
        shell: bash
        run: |
          source /usr/local/Ascend/ascend-toolkit/set_env.sh
          # These libraries stand in for the driver's.
          export LD_LIBRARY_PATH="$LD_LIBRARY_PATH:$ASCEND_HOME_PATH/$(uname -m)-linux/devlib"
          scripts/check_device_build.sh -DASCEND_COMPUTE_UNIT=ascend910b
