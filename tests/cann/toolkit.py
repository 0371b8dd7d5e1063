"""A mock CANN toolkit, laid out as the real one is."""

import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).parent
# compiler/version.info, as these releases have it.
VERSIONS = {
    "8.1.RC1": "Version=7.7.0.1.238\nversion_dir=8.1.RC1\n",
    "8.5.0": 'Version=8.5.0\nversion_dir=cann\nrequired_package_runtime_version="8.5.0"\n',
    "9.0.0-beta.1": "Version=9.0.0-beta.1\nversion_dir=cann\n",
    "9.1.0": "Version=9.1.0\nversion_dir=cann\n",
}
DEVICE_CODE = """
.text
.type kernel_10, %function
kernel_10: .skip 3072
.size kernel_10, 3072
.type kernel_50_mix_aiv, %function
kernel_50_mix_aiv: .skip 1024
.size kernel_50_mix_aiv, 1024
"""
HOST_OBJECT = """
.section .note.GNU-stack, ""
.section .aicore_binary, "a"
.incbin "device_code"
"""


def _assemble(root, text, name):
    command = ["c++", "-c", "-x", "assembler", "-", "-o", name]
    subprocess.run(command, input=text, text=True, cwd=root, check=True)


def _write_objects(root):
    """An ELF file for an AI Core, and a host object that holds it."""
    _assemble(root, DEVICE_CODE, "device_code")
    with (root / "device_code").open("r+b") as file:
        file.seek(18)
        file.write((0x1029).to_bytes(2, "little"))
    _assemble(root, HOST_OBJECT, "host_object")


def make_toolkit(root, release="9.1.0", recipe=(), libraries=()):
    """The mock bisheng gives `recipe` to the host's compiler for the package's entry point. It
    compiles no kernel of the direct launch, and links `libraries` in their place."""
    shutil.copytree(HERE / "doubles", root / "include")
    for directory in ("bin", "compiler", "lib64/cmake"):
        (root / directory).mkdir(parents=True)
    shutil.copy(HERE / "mock/bisheng", root / "bin")
    shutil.copy(HERE / "mock/asc-config.cmake", root / "lib64/cmake")
    (root / "lib64/libascendcl.so").touch()
    (root / "compiler/version.info").write_text(VERSIONS[release])
    for name, parts in {"recipe": recipe, "libraries": libraries, "failing": ()}.items():
        (root / name).write_text(" ".join(f'"{part}"' for part in parts))
    _write_objects(root)
    return root


def compiler_commands(root):
    return (root / "bisheng.log").read_text().splitlines()


def complaints(result):
    """The items of a failed configuration's list."""
    assert result.returncode != 0
    text = " ".join(result.stdout.partition("needs:")[2].partition("Call Stack")[0].split())
    return f" {text}".split(" - ")[1:]
