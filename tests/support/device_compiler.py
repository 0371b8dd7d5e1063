"""Stands in for the checks that Huawei's compiler makes and a host build does not."""

import functools
import re
from collections import defaultdict
from pathlib import Path

from support.native_build import ROOT, run, succeed

FLAGS = ("-std=c++17", f"-I{ROOT}", f"-I{ROOT}/sim/include")
# A core has 32 KiB. The rest is left to the AscendC library, whose TPipe alone takes over 1 KiB.
STACK_LIMIT_BYTES = 28 * 1024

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


def _call_graph(source, flags):
    output = source.with_suffix(".s")
    succeed("g++", "-S", "-O0", "-fcallgraph-info=su", *flags, *FLAGS, source, "-o", output)
    # Constructors and destructors are called by one mangled name, and defined under its alias.
    graph = re.sub(r"([CD])1([EI])", r"\g<1>2\2", source.with_suffix(".ci").read_text())
    frames = {
        name: (f"{Path(path).name}:{line}", int(size) if kind != "dynamic" else float("inf"))
        for name, path, line, size, kind in _FRAME.findall(graph)
        if not _NOT_DEVICE_CODE.search(path)
    }
    callees = defaultdict(set)
    for caller, callee in _CALL.findall(graph):
        if callee in frames:
            callees[caller].add(callee)
    return frames, callees


def deepest_stack(source, *flags):
    """The bytes of the deepest chain of calls, and where its functions are.

    clang-tidy lays out no frames, so these are g++'s, unoptimised. Recursion and arrays of
    variable length count as infinite.
    """
    frames, callees = _call_graph(source, flags)
    open_calls = set()

    @functools.cache
    def deepest_from(name):
        place, size = frames[name]
        if name in open_calls:
            return float("inf"), [place]
        open_calls.add(name)
        below, chain = max(map(deepest_from, callees[name]), default=(0, []))
        open_calls.remove(name)
        return size + below, [place, *chain]

    return max(map(deepest_from, frames))
