"""op_kernel/ keeps the rules of device C++ that a host build does not enforce."""

import re
import shutil

import pytest

from ascend_scatter._native import KERNELS
from support.device_compiler import (
    CALL_DEPTH_LIMIT,
    STACK_LIMIT_BYTES,
    CallGraph,
    check_language,
    direct_launch_sources,
    errors_by_line,
    with_plain_launches,
)
from support.native_build import ROOT

KERNEL = ROOT / "op_kernel"
BEFORE_KERNEL, AFTER_KERNEL = (
    (KERNEL / "entry/run.h").read_text().split("Run<T>(operands, tiling);")
)

# The package build compiles its entry point once for each type, and reads the tiling for it. For
# static shapes it makes the tiling from its bytes at compile time, which fails for a union.
PACKAGE_MACROS = """
#include "tests/cann/kernel_macros.h"
#undef GET_TILING_DATA
template <typename T> struct BytesOf { uint8_t bytes[sizeof(T)]; };
template <typename T> constexpr T kFromBytes = __builtin_bit_cast(T, BytesOf<T>{});
#define GET_TILING_DATA(name, address) const RegisteredTiling name = kFromBytes<RegisteredTiling>
"""
PACKAGE_BINARY = """
#define DTYPE_VAR {0}
#define scatter_elements_v2_custom binary_{0}
#include "op_kernel/scatter_elements_v2_custom.cpp"
#undef scatter_elements_v2_custom
#undef DTYPE_VAR
"""
REGISTRY = (KERNEL / "contract" / "registry.h").read_text()
TYPES = sorted({"bool", *re.findall(r'", (\w+), \d, (?:true|false)', REGISTRY)})
PACKAGE = PACKAGE_MACROS + "".join(map(PACKAGE_BINARY.format, TYPES))
# CANN compiles each tiling key by itself. Only those with phases differ from a direct launch.
ONE_KEY = "#undef TILING_KEY_IS\n#define TILING_KEY_IS(key) ((key) == {})\n"
KEYS_WITH_PHASES = (50, 110)
ENTRY_MARK = '#line 1 "entry.asc"\ntemplate <int32_t kDType>\n__global__'

PRELUDE = """
#include <algorithm>
#include "kernel_operator.h"
__aicore__ inline int Marked() { return 1; }
inline int Unmarked() { return 1; }
constexpr int Constant() { return 1; }
struct Built { __aicore__ Built() {} __aicore__ void Run() {} void RunOnHost() {} };
struct BuiltOnHost { BuiltOnHost() {} };
struct FreedOnHost { int member; ~FreedOnHost() {} };
template <typename T> __aicore__ T Twice(T value) { return value + value; }
"""
PARAMETERS = "GM_ADDR gm, uint8_t* local, float f, int32_t i, uint32_t u"

UNSIGNED = "between unsigned and float"
UNMARKED = "not marked __aicore__"
# Each line: a statement that the device accepts, the same with a fault, and what clang says.
CASES = {
    "trap03_address_space": [
        ("GM_ADDR p = gm", "uint8_t* p = gm", "cannot initialize .*address_space"),
        ("GM_ADDR p = gm + 1", "GM_ADDR p = local", "cannot initialize .*address_space"),
        ("__gm__ void* p = gm", "void* p = gm", "cannot initialize .*address_space"),
        ("reinterpret_cast<__gm__ int*>(gm)", "reinterpret_cast<int*>(gm)", "is not allowed"),
        ("(__gm__ int*)gm", "(int*)gm", "adds or drops __gm__"),
        ("(int*)local", "(__gm__ int*)local", "adds or drops __gm__"),
        (
            "AscendC::GlobalTensor<uint8_t>().SetGlobalBuffer(gm)",
            "AscendC::GlobalTensor<uint8_t>().SetGlobalBuffer(local)",
            "no matching member function for call to .SetGlobalBuffer",
        ),
    ],
    "trap03_double": [
        ("f *= 0.5F", "f *= 0.5", "no double"),
        ("float unused", "double unused", "no double"),
        ("i = static_cast<float>(i) / 3", "i = static_cast<double>(i) / 3", "no double"),
        ("Twice(1.0F)", "Twice(1.0L)", "no double"),
    ],
    "trap03_unsigned_and_float": [
        ("f = static_cast<float>(i)", "f = static_cast<float>(u)", UNSIGNED),
        ("i = static_cast<int32_t>(f)", "u = static_cast<uint32_t>(f)", UNSIGNED),
        ("f /= i", "f /= u", UNSIGNED),
        ("i *= f", "u *= f", UNSIGNED),
        ("f = int8_t{1}", "f = *local", UNSIGNED),
        ("f = i > 0 ? 1.0F : 0.0F", "f = i > 0", UNSIGNED),
        ("if (f != 0.0F) return", "if (f) return", UNSIGNED),
    ],
    "trap03_unmarked_function": [
        ("Marked()", "Unmarked()", UNMARKED),
        ("i = Twice(i)", "i = Constant()", UNMARKED),
        ("i = i < 1 ? i : 1", "i = std::min(i, 1)", UNMARKED),
        ("Built().Run()", "Built().RunOnHost()", UNMARKED),
        ("Built built", "BuiltOnHost built", UNMARKED),
        ("Built built", "FreedOnHost freed", UNMARKED),
        ("Built built = {}", "FreedOnHost freed = {1}", UNMARKED),
        ("Marked()", "[] {}()", UNMARKED),
    ],
    "trap08_raw_pointer_to_gm": [
        ("*local = 1", "*gm = 1", "noderef"),
        ("i = local[1]", "i = gm[1]", "noderef"),
        ("i = *(int*)local", "i = *(__gm__ int*)gm", "noderef"),
    ],
    "names": [("int halves = 0", "int half = 0", "keyword or a macro")],
    "hosted_cpp": [
        ("int value", "new int", "no heap"),
        ("return", "throw 1", "exceptions"),
        ("struct S { __aicore__ void F(); }", "struct S { __aicore__ virtual void F(); }", "virt"),
    ],
}
ROWS = [(group, *case) for group, cases in CASES.items() for case in cases]
FIRST_LINE = PRELUDE.count("\n") + 1


def write(directory, text):
    source = directory / "kernel.cpp"
    source.write_text(text)
    return source


def kernels(statements):
    bodies = (f"__aicore__ void K{i}({PARAMETERS}) {{ {s}; }}\n" for i, s in enumerate(statements))
    return PRELUDE + "".join(bodies)


@pytest.fixture(scope="module")
def kernel_sources(tmp_path_factory):
    return direct_launch_sources(tmp_path_factory.mktemp("direct"))


@pytest.fixture
def direct_launch(kernel_sources):
    """One translation unit for all kernels compiles much faster than one for each."""
    return with_plain_launches("".join(kernel_sources.values()))


def check_without_kernels(directory, text, in_their_place=""):
    """Checks an entry point on a copy of op_kernel/ with a statement in place of each kernel."""
    kernel = shutil.copytree(KERNEL, directory / "op_kernel")
    for strategy in kernel.glob("strategies/*.h"):
        strategy.write_text("")
    (kernel / "entry" / "run.h").write_text(BEFORE_KERNEL + in_their_place + AFTER_KERNEL)
    return check_language(write(directory, text))


def test_each_kernel_has_its_own_source_with_its_entry_point_as_plain_text(kernel_sources):
    assert sorted(kernel_sources) == sorted(KERNELS)
    for kernel, text in kernel_sources.items():
        assert re.findall(r"^__global__ .* void (\w+)\(", text, re.MULTILINE) == [
            f"ascend_scatter_{kernel}"
        ]


def test_the_direct_launch_and_every_kernel_are_device_cpp(tmp_path, direct_launch):
    result = check_language(write(tmp_path, direct_launch))
    assert result.returncode == 0, result.stdout


def test_the_packages_entry_point_is_device_cpp(tmp_path):
    """Each of its kernels is also one of the direct launch."""
    result = check_without_kernels(tmp_path, PACKAGE)
    assert result.returncode == 0, result.stdout


def assert_stack_and_depth(graph, entry_file):
    depth, chain = graph.deepest_calls(entry_file)
    assert depth > 0, "the calls from the entry points were not followed"
    assert depth <= CALL_DEPTH_LIMIT, chain
    size, chain = graph.deepest_stack(entry_file)
    assert size <= STACK_LIMIT_BYTES, chain


def test_the_direct_launch_fits_the_stack_and_calls_at_most_two_deep(tmp_path, direct_launch):
    text = direct_launch.replace("template <int32_t kDType>\n__global__", ENTRY_MARK)
    text = text.replace("\nstruct ", '\n#line 1 "host.asc"\nstruct ')
    assert_stack_and_depth(CallGraph(write(tmp_path, text)), "entry.asc")


@pytest.mark.parametrize("key", KEYS_WITH_PHASES)
def test_the_package_fits_the_stack_and_calls_at_most_two_deep(tmp_path, key):
    text = PACKAGE_MACROS + ONE_KEY.format(key) + PACKAGE_BINARY.format("half")
    assert_stack_and_depth(CallGraph(write(tmp_path, text)), "scatter_elements_v2_custom.cpp")


def test_forced_inlining_leaves_no_call(tmp_path, kernel_sources):
    source = write(tmp_path, with_plain_launches(kernel_sources["select"]))
    for flags, has_calls in ([], True), (["-DASCEND_SCATTER_INLINE_ALL"], False):
        assert bool(CallGraph(source, *flags).functions_in("transfer.h")) == has_calls


@pytest.mark.parametrize(("marker", "depth"), [("SCATTER_INLINE", 2), ("SCATTER_NOINLINE", 3)])
def test_only_functions_that_are_out_of_line_add_depth(tmp_path, marker, depth):
    text = f"""#include "op_kernel/primitives/inlining.h"
        #define __aicore__
        void Work();
        SCATTER_NOINLINE void Third() {{ Work(); }}
        {marker} void Second() {{ Third(); }}
        SCATTER_NOINLINE void First() {{ Second(); }}
        void Entry() {{ First(); }}
    """
    assert CallGraph(write(tmp_path, text)).deepest_calls("kernel.cpp")[0] == depth


def lines_with_a_bare_marker(text):
    lines = enumerate(re.sub("//.*", "", text).splitlines(), 1)
    allowed = re.compile("__global__|#define SCATTER_(NO)?INLINE ")
    return [number for number, line in lines if "__aicore__" in line and not allowed.search(line)]


def test_every_device_function_says_whether_it_is_inlined():
    """Device code may call only functions marked __aicore__, and only the macros may mark one."""
    assert lines_with_a_bare_marker("SCATTER_INLINE void F();\n__aicore__ inline void G();") == [2]
    for path in KERNEL.rglob("*.*"):
        assert not lines_with_a_bare_marker(path.read_text()), path


@pytest.mark.parametrize("in_package", [False, True])
def test_a_fault_in_one_instantiation_of_a_header_is_found(tmp_path, direct_launch, in_package):
    is_chosen = "std::is_same_v<Tiling, RowsTiling> && sizeof(T) == 8"
    fault = f"if constexpr ({is_chosen}) (void)float(sizeof(T));"
    result = check_without_kernels(tmp_path, PACKAGE if in_package else direct_launch, fault)
    assert result.returncode != 0
    assert UNSIGNED in errors_by_line(result.stdout, "run.h")[BEFORE_KERNEL.count("\n") + 1]


def test_a_union_as_the_packages_tiling_is_refused(tmp_path):
    text = PACKAGE_MACROS + "union Tiling { int i; };\nTiling tiling = kFromBytes<Tiling>;"
    assert "bit_cast to a union" in check_language(write(tmp_path, text)).stdout


def test_a_launch_with_another_kernels_tiling_is_refused(tmp_path, direct_launch):
    text = direct_launch.replace("launch.tiling.sorted", "launch.tiling.rows")
    assert "invalid operands" in check_without_kernels(tmp_path, text).stdout


def test_the_sound_statements_pass(tmp_path):
    result = check_language(write(tmp_path, kernels(row[1] for row in ROWS)))
    assert result.returncode == 0, result.stdout


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    source = write(tmp_path_factory.mktemp("faulty"), kernels(row[2] for row in ROWS))
    return errors_by_line(check_language(source).stdout, source.name)


@pytest.mark.parametrize("number", range(len(ROWS)), ids=[f"{row[0]}-{row[2]}" for row in ROWS])
def test_refused_by_clang(errors, number):
    assert re.search(ROWS[number][3], errors[FIRST_LINE + number])


def deepest_stack(directory, text, *flags):
    source = write(directory, f"void Use(char*); {text}")
    return CallGraph(source, *flags).deepest_stack(source.name)


@pytest.mark.parametrize(
    ("text", "frames"),
    [
        ("void K() { char a[20000]; char b[BYTES]; Use(a); Use(b); }", 1),
        ("void F() { char b[BYTES]; Use(b); }\nvoid K() { char a[20000]; F(); Use(a); }", 2),
        (
            "struct S { S() { char b[BYTES]; Use(b); } };\n"
            "void K() { char a[20000]; S s; Use(a); }",
            2,
        ),
    ],
    ids=["one frame", "two frames", "a constructor"],
)
def test_trap09_a_stack_over_the_limit(tmp_path, text, frames):
    assert deepest_stack(tmp_path, text, "-DBYTES=8000")[0] <= STACK_LIMIT_BYTES
    size, chain = deepest_stack(tmp_path, text, "-DBYTES=9000")
    assert size > STACK_LIMIT_BYTES
    assert chain == [f"kernel.cpp:{line}" for line in range(frames, 0, -1)]


@pytest.mark.parametrize(
    "text",
    ["int K(int n) { return n == 0 ? 0 : K(n - 1) + 1; }", "void K(int n) { char a[n]; Use(a); }"],
    ids=["recursion", "variable length"],
)
def test_trap09_a_stack_without_bound(tmp_path, text):
    assert deepest_stack(tmp_path, text)[0] == float("inf")
