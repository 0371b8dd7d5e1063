"""Random programs that mix our forms with clones, views and torch's writes, and their check."""

import itertools
import random
from typing import NamedTuple

import torch

import ascend_scatter as ours
from ascend_scatter import atb, tf

ATB_ADD = atb.ScatterElementsV2Operation(atb.ScatterElementsV2Param(reduction=1))

# {t} is a matrix of 2 x 2 or more. {i} and {u} are 2 x 2.
IN_PLACE = [
    "ours.scatter_elements_v2({t}, {i}, {u}, 0, 'add', {skip})",
    "ours.scatter_({t}, 1, {i}, {u}, {skip})",
    "ours.scatter_({t}, 0, {i}, 7, {skip})",
    "ours.scatter_add_({t}, 1, {i}, {u}, {skip})",
    "ours.scatter_reduce_({t}, 0, {i}, {u}, 'amax', {skip})",
    "ours.scatter_reduce_({t}, 1, {i}, {u}, 'prod', {skip})",
    "ours.index_add_({t}[:, :2], 0, {i}[0], {u}, alpha=2, {skip})",
    "ours.index_copy_({t}[-2:], 1, {i}[1], {u}, {skip})",
    "tf.scatter_add({t}[:, -2:], {i}[0], {u}, {skip})",
    "tf.scatter_nd_update({t}, {i}, {u}[0], {skip})",
    "tf.scatter_nd_add({t}, {i}, {u}[:, 0], {skip})",
    "ATB_ADD.execute([{t}, i, {u}])",
]
OUT_OF_PLACE = [
    "ours.scatter({t}, 0, {i}, {u}, {skip})",
    "ours.scatter_add({t}, 1, {i}, {u}, {skip})",
    "ours.scatter_reduce({t}, 0, {i}, {u}, 'amin', include_self=False, {skip})",
    "ours.index_add({t}[:2], 1, {i}[0], {u}, {skip})",
    "ours.index_copy({t}[:, -2:], 0, {i}[0], {u}, {skip})",
    "tf.tensor_scatter_nd_update({t}, {i}, {u}[0], {skip})",
    "tf.tensor_scatter_nd_add({t}, {i}, {u}[1], {skip})",
    "tf.scatter_nd({i}, {u}[0], [3, 2], {skip})",
]
CLONES = ["{t}.clone()", "{t}.clone()", "{t}[1:].clone()", "{t}.t().clone()"]
VIEWS = ["{t}[1:]", "{t}[:, 1:]", "{t}[::2]", "{t}.t()", "{t}.view(-1, 2)", "{t}[None][0]"]
READS = ["{t} + 1", "{t}[:2, :2] * 2", "{t}.flip(0)", "{t}[i[0]]"]
TORCH_WRITES = [
    "{t}.zero_()",
    "{t}.add_(1)",
    "{t}[1:].mul_(2)",
    # On its own, Inductor compiles index_put_ and a later clone wrongly.
    "ours.scatter_({t}, 1, i, 9).index_put_((i[0, :1],), {t}.new_ones(()))",
]
KINDS = [IN_PLACE, OUT_OF_PLACE, CLONES, VIEWS, READS, TORCH_WRITES]
WEIGHTS = [7, 1, 5, 2, 2, 2]


class Program(NamedTuple):
    source: str
    dtype: torch.dtype
    with_grad: bool
    dynamic: bool
    offsets: list[int]  # Of the inputs in their storage, one per call. The first is traced.
    row_stride: int

    def function(self):
        scope = {"ours": ours, "tf": tf, "ATB_ADD": ATB_ADD}
        exec(self.source, scope)
        return scope["program"]

    def arguments(self, call, device="cpu"):
        """x, y, i and u; and the buffers that x and y lie in."""
        generator = torch.Generator().manual_seed(call)
        buffers = [torch.randint(-1, 4, (99,), generator=generator).to(self.dtype) for _ in "xy"]
        buffers = [buffer.to(device) for buffer in buffers]
        rows = 5 + call * self.dynamic
        x = buffers[0].as_strided((rows, 4), (self.row_stride, 1), self.offsets[call])
        y = buffers[1].as_strided((rows, 4), (4, 1), self.offsets[call - 1])
        i = torch.randint(2, (2, 2), generator=generator).to(device)
        u = torch.randint(4, 9, (2, 2), generator=generator).to(self.dtype).to(device)
        return (x, y, i, u.requires_grad_(self.with_grad)), buffers


def generate(seed):
    rng = random.Random(seed)
    dtype, with_grad = rng.choice(
        [(torch.int32, False), (torch.float32, False), (torch.float32, True)]
    )
    offsets = rng.sample([0, 8, 13], 3)
    program = Program("", dtype, with_grad, rng.random() < 0.25, offsets, rng.choice([4, 4, 6]))
    names, lines = ["x", "y"], []
    for kind in rng.sample([IN_PLACE, *rng.choices(KINDS, WEIGHTS, k=5)], 6)[: rng.randint(3, 6)]:
        for _ in range(5):
            line = f"t{len(lines)} = {_expression(rng, kind, names, dtype)}"
            if _runs(_with_body(program, [*lines, line], [f"t{len(lines)}"])):
                names.append(f"t{len(lines)}")
                lines.append(line)
                break
    results = [rng.choice(["{}", "{}", "{}.clone()"]).format(n) for n in rng.sample(names, 2)]
    program = _with_body(program, lines, results[: rng.randint(1, 2)])
    has_ours = any(form in program.source for form in ("ours.", "tf.", "ATB"))
    return program if has_ours and _runs(program) else generate(rng.random())


def _expression(rng, kind, names, dtype):
    target = rng.choice(["x", names[-1], rng.choice(names)])
    corner = f"{rng.choice([target, *names])}{rng.choice(['[:2, :2]', '[-2:, -2:]'])}"
    own = [f"{target}[:2, :2].clone()", f"{target}.clone()[:2, :2]"]
    updates = rng.choice(["u", "u", "u.clone()", corner, *own])
    indices = rng.choice(["i", "i.clone()", *(own if dtype == torch.int32 else [])])
    return rng.choice(kind).format(t=target, i=indices, u=updates, skip="bad_indices='skip'")


def _with_body(program, lines, results):
    body = [*lines, f"return [{', '.join(results)}]"]
    return program._replace(source="\n    ".join(["def program(x, y, i, u):", *body]))


def _runs(program):
    """Whether eager mode accepts the program, and its results can be operands in turn."""
    try:
        outcomes = [outcome(program, program.function(), call) for call in range(3)]
    except (ValueError, RuntimeError):
        return False
    return all(one.dim() == 2 and min(one.shape) >= 2 for one in outcomes[0]["results"])


def _memory(tensor):
    return tensor.untyped_storage().data_ptr()


def outcome(program, function, call, device="cpu"):
    arguments, buffers = program.arguments(call, device)
    results = function(*arguments)
    seen = {
        "results": [one.detach().clone() for one in results],
        "inputs": [one.detach().clone() for one in (*buffers, *arguments[2:])],
        "aliases": [_memory(a) == _memory(b) for a, b in itertools.product(results, arguments)],
    }
    if program.with_grad:
        updates = arguments[3]
        loss = sum((one * one.detach().cumsum(0)).sum() for one in (*results, updates))
        seen["gradient"] = torch.autograd.grad(loss, updates)
    return seen


def check(program, compile):
    """`compile` takes the program's function, and returns one to compare it with."""
    torch.compiler.reset()
    compiled = compile(program.function())
    for call in range(len(program.offsets)):
        actual, wanted = (outcome(program, f, call) for f in (compiled, program.function()))
        torch.testing.assert_close(actual, wanted, msg=lambda text: f"{text}\n{program.source}")
