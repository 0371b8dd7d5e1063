"""The finder of mutants. scripts/mutate.sh runs them."""

import re
from dataclasses import replace

import pytest

from mutation.mutants import KERNEL, OTHER_LENGTHS, all_mutants, mutants_in, with_switches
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


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ({"names": ("no V_S",)}, "'no V_S' is no mutant of"),
        ({"fragment": "Larger("}, "must occur once"),
        ({"fragment": "chunk_length"}, "must occur once"),
    ],
)
def test_a_survivor_must_be_a_mutant_of_one_statement(fault, message):
    with pytest.raises(ValueError, match=message):
        mutants_in("sample.h", SAMPLE, [replace(SURVIVORS, **fault)])


def test_a_survivor_must_be_in_a_file_of_the_kernel():
    with pytest.raises(ValueError, match=r"sample\.h"):
        all_mutants([SURVIVORS])


def test_a_renamed_length_does_not_drop_out():
    found = {(one.path, one.change.name) for one in all_mutants()}
    listed = {(KERNEL / file, f"{n} -1") for file, names in OTHER_LENGTHS.items() for n in names}
    assert listed <= found


def test_no_synchronisation_escapes_the_finder():
    code = {
        path: re.sub("//.*", "", path.read_text()) for path in KERNEL.rglob("*") if path.is_file()
    }
    raw_calls = re.compile("SetFlag|WaitFlag|PipeBarrier")
    assert [path.name for path, text in code.items() if raw_calls.search(text)] == ["sync.h"]
    calls = re.findall(r"\bOrder<|\bVectorBarrier\(\);|\bResetMask\(", "".join(code.values()))
    kinds = ("flag pair", "barrier", "mask reset")
    assert sum(one.change.kind in kinds for one in all_mutants()) == len(calls)
