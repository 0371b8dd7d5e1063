"""The finder of mutants, and their order of tests. scripts/mutate.sh runs them."""

import re
from dataclasses import replace

import pytest

from mutation.mutants import (
    KERNEL,
    LENGTHS,
    all_mutants,
    mutants_in,
    stale_survivors,
    with_switches,
)
from mutation.order import Coverage, likeliest_first
from mutation.survivors import Survivors

SAMPLE = """
SCATTER_INLINE void VectorBarrier() { Barrier(); }
void Run() {
  Order<HardEvent::V_S>();  // Unlike VectorBarrier();
  AscendC::ResetMask();
  left = tiles_.chunk_length;
  count = Smaller(tiles_.chunk_length,
                  left);
  if (count == 0 || start >= End(a, b)) return;
  if (start < end) Clamp(to, from, {0, last}, count);
}
"""
SURVIVORS = Survivors("sample.h", "Smaller(tiles_", ("no second bound", "chunk_length -1"), "Why.")


def sample():
    return mutants_in("sample.h", SAMPLE, [SURVIVORS])


def test_what_is_found_and_excused():
    found = [(one.line, one.change.name, one.excused) for one in sample()]
    assert found[:11] == [
        (4, "no V_S", False),
        (5, "no ResetMask", False),
        (6, "chunk_length -1", False),
        (6, "chunk_length +1", False),
        (7, "no first bound", False),
        (7, "chunk_length -1", True),
        (7, "chunk_length +1", False),
        (8, "no second bound", True),
        (9, "count == 0 false", False),
        (9, "start >= End(a, b) false", False),
        (10, "start < end true", False),
    ]
    assert [name for _, name, _ in found[11:]] == ["first -1", "last -1", "first +1", "last +1"]


def test_switches_nest():
    switched = with_switches(SAMPLE, {0: sample()[0].change, 1: sample()[5].change})
    assert "(mutation::Applies(0) ? void() : Order<HardEvent::V_S>());" in switched
    assert "Smaller(mutation::Plus(1, -1, tiles_.chunk_length),\n" in switched


def test_steps_are_left_out_but_constants_and_assignments_are_not_touched():
    text = """void Scan() {
      constexpr int kMost = Smaller(a.length, 2);
      shape.length = Width(keys);
      if (gathers) steps_.Gather(totals, From(distance));
      VectorBarrier();
      return Finish();
    }"""
    found = [one.change.name for one in mutants_in("runs/scan.h", text, [])]
    assert found == ["no steps_.Gather", "no barrier"]


@pytest.mark.parametrize(
    "fault",
    [
        {"names": ("no V_S",)},
        {"fragment": "Larger("},
        {"fragment": "chunk_length"},
        {"file": "b.h"},
    ],
    ids=str,
)
def test_a_survivor_must_be_a_mutant_of_one_statement(fault):
    assert stale_survivors([SURVIVORS], {"sample.h": SAMPLE}) == []
    assert (
        "is no mutant of" in stale_survivors([replace(SURVIVORS, **fault)], {"sample.h": SAMPLE})[0]
    )


def test_every_listed_survivor_is_a_mutant_of_the_kernel():
    assert stale_survivors() == []


@pytest.mark.parametrize("length", LENGTHS)
def test_a_renamed_length_does_not_drop_out(length):
    lengths = [one for one in all_mutants() if one.change.kind == "length"]
    reads = [one.path.read_text()[one.change.start : one.change.end] for one in lengths]
    assert any(re.fullmatch(length, read) for read in reads)


def test_every_folder_with_device_code_has_mutants():
    folders = {path.name for path in KERNEL.iterdir() if path.is_dir()} - {"contract", "entry"}
    assert folders <= {one.path.parent.name for one in all_mutants()}


def test_new_situations_come_first_and_no_test_is_dropped():
    seconds_and_situations = [(1, 0b0011), (1.1, 0b0011), (9, 0b0100), (0.1, None), (5, 0b1011)]
    coverages = [Coverage(s, {7: bits} if bits else {}) for s, bits in seconds_and_situations]
    assert list(likeliest_first(coverages, 7)) == [0, 4, 2, 1]


def test_no_synchronisation_escapes_the_finder():
    code = {
        path: re.sub("//.*", "", path.read_text()) for path in KERNEL.rglob("*") if path.is_file()
    }
    raw_calls = re.compile("SetFlag|WaitFlag|PipeBarrier")
    assert [path.name for path, text in code.items() if raw_calls.search(text)] == ["sync.h"]
    calls = re.findall(r"\bOrder\w*<|\bVectorBarrier\(\);|\bResetMask\(", "".join(code.values()))
    kinds = ("flag pair", "barrier", "mask reset")
    assert sum(one.change.kind in kinds for one in all_mutants()) == len(calls)
