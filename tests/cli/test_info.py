import os
import re
import sys

import pytest
import torch

from _ascend_scatter_cli import main
from support.native_build import TORCH_NPU, run


def info_beside(directory):
    path = os.pathsep.join([str(directory), *sys.path])
    command = "import sys, _ascend_scatter_cli as cli; sys.exit(cli.main())"
    result = run(sys.executable, "-c", command, "info", PYTHONPATH=path, LD_LIBRARY_PATH="")
    assert "Traceback" not in result.stdout
    assert result.returncode == 1
    return result.stdout


def test_without_torch_npu(capsys):
    assert main(["info"]) == 0
    output = capsys.readouterr().out
    assert re.search(rf"torch +{re.escape(torch.__version__)}\ntorch_npu +not installed", output)
    assert re.search("device support +no\nchip +none found", output)
    assert "- To use an NPU, install CANN" in output


def test_a_torch_npu_that_is_not_loaded(capsys, monkeypatch):
    monkeypatch.syspath_prepend(TORCH_NPU)
    assert main(["info"]) == 0
    assert "- torch_npu is installed but not loaded" in capsys.readouterr().out


def test_torch_npu_without_cann_breaks_torch_but_not_info():
    output = info_beside(TORCH_NPU)
    assert re.search("import +failed: .*cannot open shared object", output)
    assert re.search("- .*set_env.sh.*TORCH_DEVICE_BACKEND_AUTOLOAD=0", output)


@pytest.mark.parametrize(
    ("cuda", "torch_npu", "advice"),
    [
        ("13.0", "2.11.0", "built for CUDA 13.0\n(.*\n)*- .*Install the CPU build"),
        (None, "2.10.0.post4", "- torch_npu 2.10.0.post4 is not for torch 2.11.0"),
    ],
)
def test_a_torch_that_torch_npu_refuses(tmp_path, cuda, torch_npu, advice):
    (tmp_path / "torch").mkdir()
    (tmp_path / "torch/__init__.py").write_text("raise RuntimeError('the backend did not load')")
    (tmp_path / "torch/version.py").write_text(f"cuda = {cuda!r}")
    for name, version in (("torch", "2.11.0"), ("torch_npu", torch_npu)):
        record = tmp_path / f"{name}-{version}.dist-info"
        record.mkdir()
        (record / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
    assert re.search(advice, info_beside(tmp_path))
