"""Finds the places where the kernel can be broken, and writes a copy with a switch at each."""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

from mutation.survivors import SURVIVORS

KERNEL = Path(__file__).parents[2] / "op_kernel"

_STEPS = {"-1": -1, "+1": 1}
_ORDERED = re.compile(r" [<>]=? ")
_EMPTY_OR_FULL = re.compile(r"^[\w.]+(\(\))? [!=]= (0|\S+\.rows)$")
_DEFINITION = re.compile("SCATTER_(NO)?INLINE[^{]*$")
# The compiler evaluates these, so they can hold no switch.
_CONSTANT = re.compile(r"\b(?:constexpr \w|static_assert)[^;{]*")
# Each of these is a length wherever it is read. `same_for_all_lanes` is a boolean.
LENGTHS = (
    r"(?:\w+\.)+(?!same_for_)(\w+_(?:length|lanes))",
    r"(?:\w+\.)+(length)",
    r"(?:\w+\.)+(\w+_per_\w+)",
    r"(?:\w+\.)*(buckets\.lanes)",
    r"(slots_|pitch)",
)
# These files work only through helpers, which hold the barriers. So each step is left out in turn.
_STEP_BY_STEP = "runs/"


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
    for name, span, _ in _calls(code, r"Order\w*(?=<)"):
        yield _removed("flag pair", " and ".join(re.findall(r"(\w+)[,>]", name)), span)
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
            opening = f"mutation::Forced(#, {forced}, "
            yield Change("range check", f"{clause} {forced}", start, end, opening)


def _bounds(code):
    for fits in re.finditer(r"return (\w+ <= \w+);", code):
        yield Change("range check", "fits", *fits.span(1), "mutation::Forced(#, true, ")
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


def _lengths(code):
    places = [(name, span) for name, span, _ in _calls(code, "PieceLength")]
    for length in LENGTHS:
        # Neither its declaration, nor where it is set.
        reads = re.finditer(rf"(?<!_t )(?<![\w.>]){length}\b(?![(.\[]| [-+*/]?= |\+\+)", code)
        places += [(read[1], read.span()) for read in reads]
    for name, span in places:
        for sign, step in _STEPS.items():
            yield Change("length", f"{name} {sign}", *span, f"mutation::Plus(#, {step}, ")


def _steps(code):
    """Calls that are whole statements. The barriers and flags among them are mutants already."""
    statement = r"(?:[;{})]|\belse)\s+(?!Order|VectorBarrier)((?:\w+(?:::|\.|->))*[A-Z]\w*)\("
    for call in re.finditer(statement, code):
        end = _parts(code, call.end() - 1, ",")[-1][1] + 1
        if code[end] == ";":
            opening = "mutation::Applies(#) ? void() : void("
            yield Change("step", f"no {call[1]}", call.start(1), end, opening)


def _changes(file, code):
    changes = [*_synchronisation(code), *_conditions(code), *_bounds(code), *_lengths(code)]
    if file.startswith(_STEP_BY_STEP):
        changes += _steps(code)
    constants = [range(*constant.span()) for constant in _CONSTANT.finditer(code)]
    for test in re.finditer(r"if constexpr \(", code):
        constants.append(range(*_parts(code, test.end() - 1, ";")[0]))
    changes = [one for one in changes if not any(one.start in span for span in constants)]
    return sorted(changes, key=lambda one: one.start)


def _without_comments(text):
    return re.sub(r"//.*", lambda comment: " " * len(comment[0]), text)


def _excused(code, changes, survivors):
    if code.count(survivors.fragment) != 1:
        return []
    start = code.rfind("\n", 0, code.index(survivors.fragment)) + 1
    end = re.compile(r"[;{] *\n").search(code, start).end()
    return [one for one in changes if start <= one.start < end and one.name in survivors.names]


def _sources():
    """The kernel's tests never run the CANN package's entry point. tests/cann/ does."""
    paths = (path for path in sorted(KERNEL.rglob("*.h")) if path.name != "package_kernels.h")
    return {str(path.relative_to(KERNEL)): path.read_text() for path in paths}


def mutants_in(file, text, survivors):
    code = _without_comments(text)
    changes = _changes(file, code)
    excused = [one for row in survivors if row.file == file for one in _excused(code, changes, row)]
    return [
        Mutant(KERNEL / file, text.count("\n", 0, one.start) + 1, one, one in excused)
        for one in changes
    ]


def all_mutants():
    """A mutant's switch is its place in this list."""
    return [one for file, text in _sources().items() for one in mutants_in(file, text, SURVIVORS)]


def stale_survivors(survivors=SURVIVORS, sources=None):
    """A complaint for each listed survivor that is not a mutant of exactly one statement."""
    sources, complaints = sources or _sources(), []
    for row in survivors:
        mutants = mutants_in(row.file, sources.get(row.file, ""), [row])
        found = {one.change.name for one in mutants if one.excused}
        complaints += [
            f"'{name}' is no mutant of a single '{row.fragment}' in {row.file}"
            for name in row.names
            if name not in found
        ]
    return complaints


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
