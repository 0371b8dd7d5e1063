"""Prints the code sizes of the device builds, and how to leave out a kernel that has failed.

The arguments are the folder of the direct launch's sources, and that of the CANN package's build.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

# The start of an ELF file for the machine 0x1029, which is an AI Core. bisheng puts such a file
# inside a host object.
_DEVICE_ELF = re.compile(rb"\x7fELF.{14}\x29\x10", re.DOTALL)


def _functions(path: Path) -> Iterator[tuple[str, int]]:
    """The name and the bytes of each function of device code."""
    content = path.read_bytes()
    for start in _DEVICE_ELF.finditer(content):
        with tempfile.NamedTemporaryFile() as image:
            Path(image.name).write_bytes(content[start.start() :])
            command = ["readelf", "--wide", "--syms", image.name]
            symbols = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
        for size, name in re.findall(r"(\w+) FUNC .* (\S+)$", symbols, re.MULTILINE):
            yield name, int(size, 0)


def _print_row(name: str, sizes: list[int]) -> None:
    numbers = f"{max(sizes) / 1024:10.1f}{sum(sizes) / 1024:10.1f}" if sizes else "  no code found"
    print(f"{name:32}{numbers}")


def _report_direct_launch(folder: Path) -> list[str]:
    """Returns the parts that failed to compile."""
    failed = []
    print(f"\n{'Direct launch, KiB':32}{'largest':>10}{'all types':>10}")
    for source in sorted(folder.glob("*/*.asc")):
        if source.with_suffix(".o").exists():
            _print_row(source.stem, list(dict(_functions(source.with_suffix(".o"))).values()))
        else:
            print(f"{source.stem:32}  FAILED")
            failed.append(source.parent.name)
    return failed


def _report_package(folder: Path) -> None:
    by_key: dict[int, dict[str, int]] = {}
    for path in folder.rglob("*.o"):
        for name, size in _functions(path):
            if key := re.search(r"_(\d+)(_mix_aiv)?$", name):
                by_key.setdefault(int(key[1]), {})[name] = size
    print(f"\n{'CANN package, KiB':32}{'largest':>10}{'all types':>10}")
    for number, sizes in sorted(by_key.items()):
        _print_row(f"key {number}", list(sizes.values()))


def main() -> None:
    direct_launch, package = map(Path, sys.argv[1:])
    failed = _report_direct_launch(direct_launch)
    _report_package(package)
    if failed and not any(direct_launch.glob("*/*.o")):
        print("\nNo kernel compiles, so the cause is common to all. Read the first error above.")
    elif failed:
        earlier = os.environ.get("ASCEND_SCATTER_LEAVE_OUT", "").replace(",", " ").split()
        names = ",".join(sorted({*earlier, *failed}))
        print(f"\nTo build without what failed:\nexport ASCEND_SCATTER_LEAVE_OUT={names}")


if __name__ == "__main__":
    main()
