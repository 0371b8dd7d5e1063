"""The `ascend-scatter` command.

It is a separate package, so that it still runs and can explain the cause when `ascend_scatter` or
torch fails to import.
"""

import os
from collections.abc import Sequence

from .installation import diagnose, print_facts, versions


def main(arguments: Sequence[str] | None = None) -> int:
    environment = dict(os.environ)  # Importing torch and torch_npu changes it.
    try:
        from .commands import execute
    except Exception as error:
        print_facts(versions() | {"import": f"failed: {error.__cause__ or error}"}, diagnose(False))
        return 1
    return execute(arguments, environment)
