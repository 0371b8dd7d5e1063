"""What A2/A3 lack, or the simulator does not model, does not compile."""

import re

import pytest

from support.native_build import ROOT, run

# Each line: a statement that A2/A3 accept, the same with a fault, and what the compiler says.
CASES = [
    ("(void)(float(h) + float(h))", "(void)(h + h)", "no match for .operator\\+"),
    ("(void)(float(h) < float(h))", "(void)(h < h)", "no match for .operator<"),
    ("(void)static_cast<float>(h)", "(void)static_cast<float>(b)", "invalid .static_cast"),
    ("(void)half(1.0F)", "(void)bfloat16_t(1.0F)", "no matching function"),
    ("(void)static_cast<float>(h)", "(void)static_cast<unsigned>(h)", "invalid .static_cast"),
    ("Add(f16, f16, f16, 8)", "Add(bf16, bf16, bf16, 8)", "vector arithmetic takes"),
    ("Adds(i32, i32, 1, 8)", "Adds(u32, u32, 1U, 8)", "vector arithmetic takes"),
    ("Max(i32, i32, i32, 8)", "Max(i64, i64, i64, 8)", "vector arithmetic takes"),
    ("Div(f32, f32, f32, 8)", "Div(i32, i32, i32, 8)", "divide half and float only"),
    ("And(u16, u16, u16, 8)", "And(u32, u32, u32, 8)", "32-bit And"),
    ("ShiftLeft(u32, u32, 1U, 8)", "ShiftLeft(i32, i32, 1, 8)", "keep the sign bit"),
    ("Duplicate(i32, 0, 8)", "Duplicate(u8, uint8_t{0}, 8)", "Duplicate takes"),
    ("Cast(f16, u8, kMode, 8)", "Cast(i32, u8, kMode, 8)", "no Cast between"),
    ("Cast(f32, bf16, kMode, 8)", "Cast(f16, bf16, kMode, 8)", "no Cast between"),
    ("Compare(u8, i32, i32, kEq, 64)", "Compare(u8, i64, i64, kEq, 64)", "compare half, float"),
    ("Gather(i32, i32, u32, 0, 8)", "Gather(u8, u8, u32, 0, 8)", "Gather takes"),
    ("Gather(i32, i32, u32, 0, 8)", "Scatter(i32, i32, u32, 0, 8)", "Scatter. was not declared"),
    ("Adds(f32, f32, 1.0F, 8)", "Subs(f32, f32, 1.0F, 8)", "Subs. was not declared"),
    ("PipeBarrier<PIPE_V>()", "PipeBarrier<PIPE_S>()", "PIPE_S> is illegal"),
    ("f32.SetValue(0, 1.0F)", "f32.SetValue(0, 1U)", "convert the value first"),
    ("LocalTensor<float> t; (void)t", "LocalTensor<double> t; (void)t", "no tensors of this type"),
    ("(void)gm[1]", "gm.SetValue(0, 1.0F)", "no member named .SetValue"),
    ("(void)f32.GetSize()", "(void)f32.GetPhyAddr()", "no member named .GetPhyAddr"),
]

PRELUDE = """
#include "kernel_operator.h"
using namespace AscendC;
constexpr RoundMode kMode = RoundMode::CAST_NONE;
constexpr CMPMODE kEq = CMPMODE::EQ;
extern half h;
extern bfloat16_t b;
extern GlobalTensor<float> gm;
extern LocalTensor<half> f16;
extern LocalTensor<bfloat16_t> bf16;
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
    includes = (f"-I{ROOT}", f"-I{ROOT}/sim/include")
    return run("g++", "-std=c++17", "-fsyntax-only", *includes, source, LC_ALL="C")


def test_the_sound_statements_compile(tmp_path):
    result = compile_statements(tmp_path, [sound for sound, _, _ in CASES])
    assert result.returncode == 0, result.stdout


@pytest.mark.parametrize(("statement", "message"), [case[1:] for case in CASES])
def test_the_faulty_statement_does_not(tmp_path, statement, message):
    result = compile_statements(tmp_path, [statement])
    assert result.returncode != 0
    assert re.search(message, result.stdout), result.stdout
