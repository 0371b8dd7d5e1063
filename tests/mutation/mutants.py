"""Finds the places where the kernel can be broken, and writes a copy with a switch at each."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from mutation.survivors import SURVIVORS

KERNEL = Path(__file__).parents[2] / "op_kernel"

_STEPS = {"-1": -1, "+1": 1}
_ORDERED = re.compile(r" [<>]=? ")
_EMPTY_OR_FULL = re.compile(r"\b(count|found|slots|used|padding)(\(\))? [!=]= (0|\S+\.rows)$")
_DEFINITION = re.compile("SCATTER_(NO)?INLINE")
# A field whose name ends like this is a length wherever it is read, but for UbLayout's booleans.
_LENGTH_FIELD = r"[\w.]+\.(?!same_for_)(\w+_(?:length|lanes))\b(?!\()"
# Lengths with other names.
OTHER_LENGTHS = {
    "buckets/bucket_loader.h": ["slots_"],
    "buckets/bucket_tiles.h": ["tiles_.stripes_per_tile", "buckets.lanes"],
    "buckets/chunk_sorter.h": ["indices.length"],
    "rows/row_sorter.h": ["indices.length"],
    "rows/row_writer.h": ["layout_.rows"],
    "rows/strips.h": ["batch.pitch"],
    "strategies/direct.h": ["lanes_per_job", "indices.length"],
    "strategies/rows.h": ["indices.length"],
    "tiles/chunk_loader.h": ["index_chunk_.length"],
}


@dataclass(frozen=True)
class Change:
    """Wraps the expression from `start` to `end`. In `opening`, # stands for the switch."""

    kind: str
    name: str
    start: int
    end: int
    opening: str


@dataclass(frozen=True)
class Mutant:
    path: Path
    line: int
    change: Change
    excused: bool

    def __str__(self):
        return f"{self.path.relative_to(KERNEL.parent)}:{self.line} {self.change.name}"


def _parts(code, opening, separators):
    """The spans between `separators` inside the bracket that opens at `opening`."""
    spans, start, depth = [], opening + 1, 0
    for token in re.compile(rf"[(\[{{}}\])]|{separators}").finditer(code, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth < 0 or (depth == 0 and token[0] not in ")]}"):
            spans.append((start + len(re.match(r"\s*", code[start:])[0]), token.start()))
            start = token.end()
        if depth < 0:
            break
    return spans


def _calls(code, function):
    """Each call's name, span and arguments. A definition has its return type in front."""
    for call in re.finditer(rf"(?<![\w:.])({function})(?:<[\w:, ]+>)?\(", code):
        if not _DEFINITION.search(code, code.rfind("\n", 0, call.start()), call.start()):
            arguments = _parts(code, call.end() - 1, ",")
            yield call[0][:-1], (call.start(), arguments[-1][1] + 1), arguments


def _removed(kind, name, span):
    return Change(kind, f"no {name}", *span, "(mutation::Applies(#) ? void() : ")


def _synchronisation(code):
    for name, span, _ in _calls(code, "Order|OrderBothWays"):
        yield _removed("flag pair", re.search(r"(\w+)>", name)[1], span)
    for _, span, _ in _calls(code, "VectorBarrier"):
        yield _removed("barrier", "barrier", span)
    for _, span, _ in _calls(code, "AscendC::ResetMask"):
        yield _removed("mask reset", "ResetMask", span)


def _conditions(code):
    for test in re.finditer(r"\b(if|while) \(", code):
        clauses = _parts(code, test.end() - 1, r" &&| \|\||;")
        condition, body = code[test.end() : clauses[-1][1]], code[clauses[-1][1] + 2 :]
        body = body[: body.index("}\n" if body.startswith("{") else ";")]
        for start, end in clauses:
            clause = code[start:end]
            if not any(p.search(clause) for p in (_ORDERED, _EMPTY_OR_FULL)):
                continue
            if "&&" in condition or "||" in condition:
                holds = "&&" in condition
            else:
                holds = "!=" in clause or not ("==" in clause or re.search("return|continue", body))
            forced = "true" if holds else "false"
            opening = f"(mutation::Applies(#) ? {forced} : "
            yield Change("range check", f"{clause} {forced}", start, end, opening)


def _bounds(code):
    for fits in re.finditer(r"return (\w+ <= \w+);", code):
        yield Change("range check", "fits", *fits.span(1), "(mutation::Applies(#) ? true : ")
    for _, _, arguments in _calls(code, "Smaller"):
        for place, span in zip(("first", "second"), arguments, strict=True):
            yield Change("range check", f"no {place} bound", *span, "mutation::Highest(#, ")
    for name, _, arguments in _calls(code, "AscendC::Maxs|AscendC::Mins"):
        side, extreme = ("floor", "Lowest") if name.endswith("Maxs") else ("ceiling", "Highest")
        yield Change("range check", f"no {side}", *arguments[2], f"mutation::{extreme}(#, ")
    for _, span, _ in _calls(code, "AtMost"):
        yield _removed("range check", "ceiling", span)
    for _, span, arguments in _calls(code, "AscendC::Duplicate"):
        if code[slice(*arguments[1])] in ("-1", "int32_t{kNoIndex}"):
            yield _removed("range check", "fill", span)
    for _, _, arguments in _calls(code, "Clamp|MarkInRange"):
        for sign, step in _STEPS.items():
            for end, steps in (("first", f"{step}, 0"), ("last", f"0, {step}")):
                opening = f"mutation::Moved<Interval>(#, {steps}, "
                yield Change("range check", f"{end} {sign}", *arguments[-2], opening)


def _lengths(code, other_names):
    places = [(field[1], field.span()) for field in re.finditer(_LENGTH_FIELD, code)]
    for name in other_names:
        # Neither its declaration, nor where a constructor sets it.
        reads = re.finditer(rf"(?<!_t )\b(\w+\.)*{re.escape(name)}\b(?!\()", code)
        places += [(name, read.span()) for read in reads]
    places += [(name, span) for name, span, _ in _calls(code, "PieceLength")]
    for name, span in places:
        for sign, step in _STEPS.items():
            yield Change("length", f"{name} {sign}", *span, f"mutation::Plus(#, {step}, ")


def _excused(code, changes, survivors):
    if code.count(survivors.fragment) != 1:
        raise ValueError(f"'{survivors.fragment}' must occur once in {survivors.file}")
    start = code.rfind("\n", 0, code.index(survivors.fragment)) + 1
    end = re.compile(r"[;{] *\n").search(code, start).end()
    covered = [one for one in changes if start <= one.start < end]
    for name in survivors.names:
        if not any(one.name == name for one in covered):
            raise ValueError(f"'{name}' is no mutant of '{survivors.fragment}' in {survivors.file}")
    return [one for one in covered if one.name in survivors.names]


def mutants_in(file, text, survivors):
    code = re.sub(r"//.*", lambda comment: " " * len(comment[0]), text)
    changes = [*_synchronisation(code), *_conditions(code), *_bounds(code)]
    changes += _lengths(code, OTHER_LENGTHS.get(file, ()))
    changes.sort(key=lambda one: one.start)
    excused = [one for row in survivors if row.file == file for one in _excused(code, changes, row)]
    return [
        Mutant(KERNEL / file, text.count("\n", 0, one.start) + 1, one, one in excused)
        for one in changes
    ]


def all_mutants(survivors=SURVIVORS):
    """A mutant's switch is its place in this list."""
    files = sorted(str(path.relative_to(KERNEL)) for path in KERNEL.rglob("*.h"))
    if unknown := {row.file for row in survivors} - set(files):
        raise ValueError(f"survivors are listed for {sorted(unknown)}, which the kernel lacks")
    return [
        one for file in files for one in mutants_in(file, (KERNEL / file).read_text(), survivors)
    ]


def with_switches(text, changes):
    """`changes` maps a switch to its change. Of two that start together, the longer opens first."""
    insertions = [(change.end, 0, ")") for change in changes.values()]
    insertions += [
        (change.start, 1 + len(text) - change.end, change.opening.replace("#", str(switch)))
        for switch, change in changes.items()
    ]
    for place, _, insertion in sorted(insertions, reverse=True):
        text = text[:place] + insertion + text[place:]
    return text


def write_switched_kernel(directory):
    mutants = all_mutants()
    for path in KERNEL.rglob("*.h"):
        changes = {switch: one.change for switch, one in enumerate(mutants) if one.path == path}
        text = with_switches(path.read_text(), changes)
        copy = directory / path.relative_to(KERNEL.parent)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if not copy.exists() or copy.read_text() != text:  # An untouched file is not rebuilt.
            copy.write_text(text)


if __name__ == "__main__":
    write_switched_kernel(Path(sys.argv[1]))
