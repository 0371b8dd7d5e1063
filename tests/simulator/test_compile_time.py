"""What A2/A3 lack, or the simulator does not model, does not compile."""

import re

import pytest

from support.device_compiler import FLAGS, errors_by_line
from support.native_build import run

NARROWS = "conversion from .* may change value"
# Each line: a statement that A2/A3 accept, the same with a fault, and what the compiler says.
CASES = {
    "trap01_raw_pointer_to_ub": [
        ("f32.GetSize()", "f32.GetPhyAddr()", "no member named .GetPhyAddr"),
        ("f32.GetValue(0)", "f32(0)", "no match for call"),
        ("(void)sizeof(float*)", "(void)sizeof(__ubuf__ float*)", "__ubuf__. was not declared"),
    ],
    "trap02_store_before_atomics": [
        (
            "DataCopy(gm, f32, 8); PipeBarrier<PIPE_MTE3>(); DataCopy(gm, f32, 8)",
            "DataCopy(gm, f32, 8); SetAtomicAdd<float>(); DataCopy(gm, f32, 8)",
            "SetAtomicAdd. was not declared",
        ),
    ],
    "trap03_scalar_types": [
        ("(void)(float(h) + float(h))", "(void)(h + h)", "no match for .operator\\+"),
        ("(void)(float(h) < float(h))", "(void)(h < h)", "no match for .operator<"),
        ("b = bf16.GetValue(0)", "b = b * b", "no match for .operator\\*"),
        ("(void)static_cast<float>(h)", "(void)static_cast<float>(b)", "invalid .static_cast"),
        ("(void)half(1.0F)", "(void)bfloat16_t(1.0F)", "no matching function"),
        ("(void)static_cast<float>(h)", "(void)static_cast<unsigned>(h)", "invalid .static_cast"),
        ("(void)half(1.0F)", "(void)half(n)", "no matching function"),
        ("(void)half(0.5F)", "(void)half(0.5)", "no matching function"),
        ("f32.SetValue(0, 1.0F)", "f32.SetValue(0, 1U)", "convert the value first"),
        ("LocalTensor<float> t; (void)t", "LocalTensor<double> t; (void)t", "no tensors of this"),
    ],
    "trap04_unsupported_calls": [
        ("Gather(i32, i32, u32, 0, 8)", "Scatter(i32, i32, u32, 0, 8)", "Scatter. was not decl"),
        ("And(u16, u16, u16, 8)", "And(u32, u32, u32, 8)", "32-bit And"),
        ("Duplicate(u16, uint16_t{0}, 8)", "SetAtomicAdd<uint8_t>()", "SetAtomicAdd. was not"),
        ("Add(f16, f16, f16, 8)", "Add(bf16, bf16, bf16, 8)", "vector arithmetic takes"),
        ("Adds(i32, i32, 1, 8)", "Adds(u32, u32, 1U, 8)", "vector arithmetic takes"),
        ("Max(i32, i32, i32, 8)", "Max(i64, i64, i64, 8)", "vector arithmetic takes"),
        ("Div(f32, f32, f32, 8)", "Div(i32, i32, i32, 8)", "divide half and float only"),
        ("Duplicate(i32, 0, 8)", "Duplicate(u8, uint8_t{0}, 8)", "Duplicate takes"),
        ("Cast(f16, u8, kMode, 8)", "Cast(i32, u8, kMode, 8)", "no Cast between"),
        ("Cast(f32, bf16, kMode, 8)", "Cast(f16, bf16, kMode, 8)", "no Cast between"),
        ("Compare(u8, i32, i32, kEq, 64)", "Compare(u8, i64, i64, kEq, 64)", "compare half, float"),
        ("Gather(i32, i32, u32, 0, 8)", "Gather(u8, u8, u32, 0, 8)", "Gather takes"),
        ("Select(f32, u8, f32, f32, kTwo, 8)", "Select(i32, u8, i32, i32, kTwo, 8)", "select half"),
        ("Brcb(u16, u16, 1, {})", "Brcb(u8, u8, 1, {})", "Brcb takes"),
        ("Gatherb(u32, u32, u32, 1, {})", "Gatherb(f32, f32, u32, 1, {})", "Gatherb takes"),
        ("TransDataTo5HD(f16s, f16s, {})", "TransDataTo5HD(bf16s, bf16s, {})", "none for bfloat16"),
        ("Add(f32, f32, f32, 64, 1, {})", "Add(u32, u32, u32, 64, 1, {})", "arithmetic takes"),
        ("Adds(f32, f32, 1.0F, 8)", "Subs(f32, f32, 1.0F, 8)", "Subs. was not declared"),
        ("PipeBarrier<PIPE_V>()", "PipeBarrier<PIPE_S>()", "PIPE_S> is illegal"),
    ],
    "trap07_narrow_fields": [
        ("DataCopyExtParams(1, n, n, n, 0)", "DataCopyExtParams(n, n, n, n, 0)", NARROWS),
        ("DataCopyExtParams(1, 4, n, 0, 0)", "DataCopyExtParams(1, 4, wide, 0, 0)", NARROWS),
        ("GatherMaskParams(1, 1, 8, 8)", "GatherMaskParams(n, 1, 8, 8)", NARROWS),
        ("GatherMaskParams(1, 1, 8, 255)", "GatherMaskParams(1, 1, 8, 256)", "changes value"),
        ("Add(f32, f32, f32, 64, 255, {})", "Add(f32, f32, f32, 64, 256, {})", "changes value"),
        ("BinaryRepeatParams(1, 1, 1, 0, 9, 0)", "BinaryRepeatParams(1, 1, 1, 0, n, 0)", NARROWS),
        ("TransDataTo5HDParams(0, 0, 2, 1, 1)", "TransDataTo5HDParams(0, 0, n, 1, 1)", NARROWS),
        ("(void)f32[n]", "(void)f32[wide]", NARROWS),
        ("Adds(f32, f32, 1.0F, 64)", "Adds(f32, f32, 1.0F, 64, 256, {1, 1, 8, 8})", "no matching"),
    ],
    "trap08_scalar_access_to_gm": [
        ("(void)gm[1]", "gm[GetBlockIdx()].SetValue(0, 1.0F)", "no member named .SetValue"),
        ("DataCopy(gm, f32, 8)", "DataCopy(gm, f32, 8); gm.GetValue(0)", "named .GetValue"),
        ("(void)gm[1]", "gm(1) = 1.0F", "no match for call"),
        ("(void)gm[1]", "*gm.GetPhyAddr() = 1.0F", "no member named .GetPhyAddr"),
    ],
    "trap09_state_of_the_chip": [
        ("SyncAll()", "SyncAll<false>()", "no cube core"),
        ("DataCopy(gm, f32, 8)", "SetAtomicMax<float>()", "SetAtomicMax. was not declared"),
    ],
    "trap10_numerics": [
        ("ShiftLeft(u32, u32, 1U, 8)", "ShiftLeft(i32, i32, 1, 8)", "keep the sign bit"),
        (
            "Add(f16, f16, f16, 8)",
            "SetAtomicAdd<half>(); DataCopy(gm, f32, 8); DataCopy(gm, f32, 8); SetAtomicNone()",
            "SetAtomicAdd. was not declared",
        ),
    ],
    "signatures": [
        ("DataCopyPad(gm, f32, {})", "DataCopyPad(gm, f32, {}, {})", "no matching function"),
        ("PipeBarrier<PIPE_V>()", "PipeBarrier<PIPE_V>({})", "could not convert"),
    ],
}
ROWS = [(group, *case) for group, cases in CASES.items() for case in cases]

PRELUDE = """
#include "kernel_operator.h"
using namespace AscendC;
constexpr RoundMode kMode = RoundMode::CAST_NONE;
constexpr CMPMODE kEq = CMPMODE::EQ;
constexpr SELMODE kTwo = SELMODE::VSEL_TENSOR_TENSOR_MODE;
extern uint32_t n;
extern int64_t wide;
extern half h;
extern bfloat16_t b;
extern GlobalTensor<float> gm;
extern LocalTensor<half> f16, f16s[16];
extern LocalTensor<bfloat16_t> bf16, bf16s[16];
extern LocalTensor<float> f32;
extern LocalTensor<uint8_t> u8;
extern LocalTensor<uint16_t> u16;
extern LocalTensor<uint32_t> u32;
extern LocalTensor<int32_t> i32;
extern LocalTensor<int64_t> i64;
"""


def compile_statements(directory, statements):
    source = directory / "kernel.cpp"
    bodies = [f"void Kernel{i}() {{ {statement}; }}" for i, statement in enumerate(statements)]
    source.write_text(PRELUDE + "\n".join(bodies))
    # The warnings that the tests' build makes errors of.
    return run("g++", "-fsyntax-only", "-Wconversion", "-Werror", *FLAGS, source, LC_ALL="C")


def test_the_sound_statements_compile(tmp_path):
    result = compile_statements(tmp_path, [row[1] for row in ROWS])
    assert result.returncode == 0, result.stdout


@pytest.fixture(scope="module")
def errors(tmp_path_factory):
    result = compile_statements(tmp_path_factory.mktemp("faulty"), [row[2] for row in ROWS])
    return errors_by_line(result.stdout, "kernel.cpp")


@pytest.mark.parametrize("number", range(len(ROWS)), ids=[f"{row[0]}-{row[2]}" for row in ROWS])
def test_refused_by_gcc(errors, number):
    assert re.search(ROWS[number][3], errors[PRELUDE.count("\n") + 1 + number])
