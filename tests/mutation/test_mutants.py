"""The finder of mutants. scripts/mutate.sh runs them."""

import re

import pytest

from mutation.mutants import KERNEL, all_mutants, mutants_in, with_switches

SAMPLE = """
__aicore__ inline void VectorBarrier() { Barrier(); }
void Run() {
  Order<HardEvent::V_S>();  // Unlike VectorBarrier();
  // Survives (no second bound, chunk_length
  // -1): a reason.
  count = Smaller(tiles_.chunk_length,
                  left);
  if (count == 0 || start >= End(a, b)) return;
  if (start < end) Clamp(to, from, {0, last}, count);
}
"""


def sample(text=SAMPLE):
    return mutants_in(KERNEL / "sample.h", text)


def test_what_is_found_and_excused():
    found = [(one.line, one.change.name, one.excused) for one in sample()]
    assert found[:8] == [
        (4, "no V_S", False),
        (7, "no first bound", False),
        (7, "chunk_length -1", True),
        (7, "chunk_length +1", False),
        (8, "no second bound", True),
        (9, "count == 0 false", False),
        (9, "start >= End(a, b) false", False),
        (10, "start < end true", False),
    ]
    assert [name for _, name, _ in found[8:]] == ["first -1", "last -1", "first +1", "last +1"]


def test_switches_nest():
    switched = with_switches(SAMPLE, {0: sample()[0].change, 1: sample()[2].change})
    assert "(mutation::Applies(0) ? void() : Order<HardEvent::V_S>());" in switched
    assert "Smaller(mutation::Plus(1, -1, tiles_.chunk_length),\n" in switched


def test_an_excuse_must_name_a_mutant_of_the_next_statement():
    with pytest.raises(ValueError, match="excuses 'no V_S'"):
        sample(SAMPLE.replace("no second bound", "no V_S"))


def test_no_synchronisation_escapes_the_finder():
    code = {
        path.name: re.sub("//.*", "", path.read_text())
        for path in KERNEL.rglob("*")
        if path.is_file()
    }
    raw_calls = re.compile("SetFlag|WaitFlag|PipeBarrier")
    assert [name for name, text in code.items() if raw_calls.search(text)] == ["sync.h"]
    calls = re.findall(r"\bOrder<|\bVectorBarrier\(\);", "".join(code.values()))
    assert sum(one.change.kind in ("flag pair", "barrier") for one in all_mutants()) == len(calls)
