"""A mock CANN toolkit, laid out as the real one is."""

import shutil
from pathlib import Path

HERE = Path(__file__).parent
# compiler/version.info, as these releases have it.
VERSIONS = {
    "8.1.RC1": "Version=7.7.0.1.238\nversion_dir=8.1.RC1\n",
    "8.5.0": 'Version=8.5.0\nversion_dir=cann\nrequired_package_runtime_version="8.5.0"\n',
    "9.0.0-beta.1": "Version=9.0.0-beta.1\nversion_dir=cann\n",
    "9.1.0": "Version=9.1.0\nversion_dir=cann\n",
}


def make_toolkit(root, release="9.1.0", recipe=()):
    """`recipe` is what the mock bisheng has the host's compiler do."""
    shutil.copytree(HERE / "doubles", root / "include")
    for directory in ("bin", "compiler", "lib64/cmake"):
        (root / directory).mkdir(parents=True)
    shutil.copy(HERE / "mock/bisheng", root / "bin")
    shutil.copy(HERE / "mock/asc-config.cmake", root / "lib64/cmake")
    (root / "lib64/libascendcl.so").touch()
    (root / "compiler/version.info").write_text(VERSIONS[release])
    (root / "recipe").write_text(" ".join(f'"{part}"' for part in recipe))
    return root


def compiler_commands(root):
    return (root / "bisheng.log").read_text().splitlines()


def complaints(result):
    """The items of a failed configuration's list."""
    assert result.returncode != 0
    text = " ".join(result.stdout.partition("needs:")[2].partition("Call Stack")[0].split())
    return f" {text}".split(" - ")[1:]
