"""The command's arguments."""

import argparse
import functools
import re
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from ascend_scatter import _native
from ascend_scatter._patch.aten import operator_names
from ascend_scatter._simulate import DEFAULT_CHIP
from ascend_scatter._tools.workloads import DISTRIBUTIONS, Workload

from .bench import CALLS, bench
from .explain import explain
from .info import info
from .profile import profile
from .run import run
from .selftest import selftest
from .tune import tune

# The names of the operator, and those of torch.
_REDUCTIONS = {name: name for name in _native.REDUCTIONS} | {
    reduce: ours for _, reduce, ours in _native.TORCH_FORMS if reduce
}


def _shape(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"\d{1,18}([x,]\d{1,18})*", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a shape such as 8x32000")
    return tuple(int(size) for size in re.split("[x,]", text))


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _axis(text: str) -> int:
    if not re.fullmatch(r"\s*[-+]?\d{1,18}\s*", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not an axis such as 0 or -1")
    return int(text)


def _name(text: str) -> str:
    if not text.isprintable():
        raise argparse.ArgumentTypeError(f"{text!r} is not a name")
    return text


def _add_explain_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--input", type=_shape, required=True, metavar="SHAPE", help="such as 8x32000")
    add(
        "--indices",
        type=_shape,
        required=True,
        metavar="SHAPE",
        help="the updates get the same shape, or with --rows one row per index",
    )
    add(
        "--rows",
        action="store_true",
        help="one index per row, as in index_add. An expanded index, as PyTorch Geometric "
        "passes to scatter, is --rows too",
    )
    add("--axis", type=_axis, help="default: -1, the last. Rows of a matrix are on axis 0")
    add("--dtype", choices=_native.DTYPES, default="float32", help="default: float32")
    add("--index-dtype", choices=("int32", "int64"), default="int64", help="default: int64")
    add("--reduction", choices=_REDUCTIONS, default="none", help="default: none")
    add("--exclude-self", action="store_true", help="as include_self=False: ignore old values")
    add(
        "--distribution",
        choices=DISTRIBUTIONS,
        default="uniform",
        help="of the index values; default: uniform",
    )
    add("--chip", type=_name, default=DEFAULT_CHIP, help=f"default: {DEFAULT_CHIP}")
    add("--strategy", type=_name, help=f"force one of: {', '.join(_native.STRATEGIES)}")
    add("--trace", type=Path, metavar="FILE", help="write a timeline that Perfetto opens")


def _explain(options: argparse.Namespace) -> None:
    if options.rows and len(options.indices) != 1:
        raise ValueError(f"--rows takes one length for --indices, not {list(options.indices)}")
    if options.rows and options.axis is None and len(options.input) > 1:
        print(
            "Without --axis, each index names a column, on the last axis. For rows, add --axis 0."
        )
    workload = Workload(
        options.input,
        options.indices,
        options.dtype,
        options.index_dtype,
        _REDUCTIONS[options.reduction],
        options.distribution,
        axis=-1 if options.axis is None else options.axis,
        rows=options.rows,
        chip=options.chip,
        include_self=not options.exclude_self,
    )
    explain(workload, options.strategy, options.trace)


def _add_program(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("-m", dest="module", nargs=argparse.REMAINDER, help="run a MODULE, as python -m does")
    add(
        "command",
        nargs=argparse.REMAINDER,
        metavar="COMMAND",
        help="a program such as torchrun, or a Python file, and then its own arguments",
    )


def _program(options: argparse.Namespace) -> list[str]:
    """argparse ends the arguments of -m at a "--", and gives the rest to COMMAND."""
    command: list[str] = options.command
    if options.module is not None:
        return ["-m", *options.module, *command]
    return command[1:] if command[:1] == ["--"] else command


def _add_profile_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--json", type=Path, metavar="FILE", help="also write the report here, as JSON")
    add("--chip", type=_name, default=DEFAULT_CHIP, help=f"default: {DEFAULT_CHIP}")
    _add_program(parser)
    parser.set_defaults(
        run=lambda given: profile(_program(given), given.chip, given.json, given.environment)
    )


def _add_run_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--bad-indices", choices=_native.PUBLIC_POLICIES, default="auto", help="default: auto")
    add(
        "--operators",
        type=lambda text: text.replace(",", " ").split(),
        metavar="A,B",
        help=f"serve only these, of: {', '.join(operator_names())}",
    )
    add("--torch-scatter", action="store_true", help="make `import torch_scatter` give ours")
    _add_program(parser)
    parser.set_defaults(
        run=lambda given: run(
            _program(given),
            given.bad_indices,
            given.operators,
            given.torch_scatter,
            given.environment,
        )
    )


def _add_selftest_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--strategy",
        choices=_native.STRATEGIES,
        metavar="NAME",
        help=f"check only this one, even if it is disabled: {', '.join(_native.STRATEGIES)}",
    )
    add("--json", type=Path, metavar="FILE", help="also write the results here, as JSON")
    add("--seconds", type=_positive, default=120, help="the limit for each check; default: 120")
    parser.set_defaults(run=lambda given: selftest(given.strategy, given.json, given.seconds))


def _add_bench_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "--only",
        nargs="+",
        choices=CALLS,
        default=list(CALLS),
        metavar="WORKLOAD",
        help=f"any of: {', '.join(CALLS)}",
    )
    add("--repeats", type=_positive, default=20, help="calls in each timing; default: 20")
    add("--json", type=Path, metavar="FILE", help="also write the results here, as JSON")
    parser.set_defaults(run=lambda given: bench(given.only, given.repeats, given.json))


def _add_tune_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--out", type=Path, required=True, metavar="FILE", help="the tuning file to write")
    add("--repeats", type=_positive, default=20, help="calls in each timing; default: 20")
    parser.set_defaults(run=lambda given: tune(given.out, given.repeats))


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="ascend-scatter", allow_abbrev=False)
    parser.add_argument(
        "--version", action="version", version=f"%(prog)s {metadata.version('ascend-scatter')}"
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    # An abbreviation that works today could become ambiguous when a flag is added.
    add_command = functools.partial(commands.add_parser, allow_abbrev=False)
    informing = add_command("info", help="show the versions, the chip and what is missing")
    informing.set_defaults(run=lambda _: info())
    _add_selftest_options(add_command("selftest", help="check every kernel against the reference"))
    _add_profile_options(
        add_command("profile", help="run a program, and show what patch() would gain")
    )
    _add_run_options(add_command("run", help="run a program with patch() active"))
    explaining = add_command("explain", help="show a call's plan and its modelled time")
    _add_explain_options(explaining)
    explaining.set_defaults(run=_explain)
    _add_bench_options(add_command("bench", help="time the benchmark set on an NPU"))
    _add_tune_options(add_command("tune", help="fit the planner's estimates to this NPU"))
    return parser


def execute(arguments: Sequence[str] | None, environment: dict[str, str]) -> int:
    parser = _parser()
    options = parser.parse_args(arguments, argparse.Namespace(environment=environment))
    try:
        return options.run(options) or 0
    except (IndexError, OSError, TypeError, ValueError) as error:
        parser.exit(2, f"ascend-scatter: {error}\n")
