"""Stands in for the checks that Huawei's compiler makes and a host build does not."""

import functools
import re
from collections import defaultdict
from pathlib import Path

from support.native_build import ROOT, run, succeed

FLAGS = ("-std=c++17", f"-I{ROOT}", f"-I{ROOT}/sim/include")
# A core has 32 KiB. The rest is left to the AscendC library, whose TPipe alone takes over 1 KiB.
STACK_LIMIT_BYTES = 28 * 1024
# Huawei's manual advises four. The rest is left to CANN's wrapper and the AscendC library.
CALL_DEPTH_LIMIT = 2

_KEYWORDS = (
    '-D__aicore__=__attribute__((annotate("aicore")))',
    "-D__gm__=__attribute__((noderef, address_space(1)))",
)
_FRAME = re.compile(r'node: { title: "(.*?)" label: ".*\\n(.*):(\d+):\d+\\n(\d+) bytes \((.*?)\)')
_CALL = re.compile(r'edge: { sourcename: "(.*?)" targetname: "(.*?)"')
_NOT_DEVICE_CODE = re.compile(r"^/usr/|/(sim|chip)/([a-z]+/)?[^/]+$")


def check_language(source, *flags):
    """Compiles with the clang inside clang-tidy, which needs no system package."""
    rules = Path(__file__).with_name("device_rules.yaml")
    options = ("--quiet", "--experimental-custom-checks", f"--config-file={rules}")
    return run("clang-tidy", *options, source, "--", "-ferror-limit=0", *flags, *FLAGS, *_KEYWORDS)


def direct_launch_sources(directory):
    """The text of each kernel's translation unit, as the device build writes it."""
    (directory / "CMakeLists.txt").write_text(f"""cmake_minimum_required(VERSION 3.22)
        project(sources NONE)
        include("{ROOT}/cmake/Kernels.cmake")
        foreach(kernel ${{kernels}})
          write_kernel_source(${{kernel}} ${{PROJECT_BINARY_DIR}}/device)
        endforeach()""")
    succeed("cmake", "-S", directory, "-B", directory / "build", "-G", "Ninja")
    return {path.stem: path.read_text() for path in sorted(directory.glob("build/device/*/*.asc"))}


def with_plain_launches(text):
    """Rewrites `<<<...>>>`, which only Huawei's compiler reads, and nothing else."""
    rewritten = re.sub(r"<<<(.*?)>>>", r" * Configuration(\1)", text)
    return f'#include "tests/support/direct_launch.h"\n{rewritten}'


def errors_by_line(output, file_name):
    """An error inside a template belongs to the line of the file that instantiated it."""
    errors = defaultdict(str)
    number = None
    for line in output.splitlines():
        if place := re.match(rf".*/{file_name}:(\d+):\d+: +(error|required from)", line):
            number = int(place[1])
        if ": error: " in line:
            errors[number] += line + "\n"
    return dict(errors)


class CallGraph:
    """The calls between device functions that are left after forced inlining.

    clang-tidy lays out no frames, so these are g++'s. At -Og, variables of inlined functions share
    stack slots, as they do in a real build. -fno-inline keeps g++ from inlining anything else.
    """

    def __init__(self, source, *flags):
        options = ("-S", "-Og", "-fno-inline", "-fcallgraph-info=su")
        succeed("g++", *options, *flags, *FLAGS, source, "-o", source.with_suffix(".s"))
        # Constructors and destructors are called by one mangled name, and defined under its alias.
        graph = re.sub(r"([CD])1([EI])", r"\g<1>2\2", source.with_suffix(".ci").read_text())
        self._places, self._frame_bytes = {}, {}
        for name, path, line, size, kind in _FRAME.findall(graph):
            if not _NOT_DEVICE_CODE.search(path):
                self._places[name] = f"{Path(path).name}:{line}"
                self._frame_bytes[name] = int(size) if kind != "dynamic" else float("inf")
        self._callees = defaultdict(set)
        for caller, callee in _CALL.findall(graph):
            if callee in self._places:
                self._callees[caller].add(callee)

    def functions_in(self, file_name):
        return [name for name, place in self._places.items() if place.startswith(f"{file_name}:")]

    def deepest_stack(self, file_name):
        """The most bytes of stack that a function of this file needs, and the chain that does.

        Recursion and arrays of variable length count as infinite.
        """
        return self._heaviest_chain(file_name, self._frame_bytes.get)

    def deepest_calls(self, file_name):
        """How many calls deep a function of this file goes at most, and the chain that does."""
        functions, chain = self._heaviest_chain(file_name, lambda name: 1)
        return functions - 1, chain

    def _heaviest_chain(self, file_name, weight_of):
        open_calls = set()

        @functools.cache
        def heaviest_from(name):
            if name in open_calls:
                return float("inf"), [self._places[name]]
            open_calls.add(name)
            below, chain = max(map(heaviest_from, self._callees[name]), default=(0, []))
            open_calls.remove(name)
            return weight_of(name) + below, [self._places[name], *chain]

        return max(map(heaviest_from, self.functions_in(file_name)))
