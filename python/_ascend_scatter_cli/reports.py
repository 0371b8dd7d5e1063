"""Writes the commands' JSON files."""

import json
from pathlib import Path
from typing import Any


def require_writable(path: Path | None) -> None:
    """Comes before a long run. It changes no file, and leaves none behind."""
    if path is None:
        return
    if path.exists() and path.suffix == ".py":
        raise ValueError(f"the option takes a file to write, and would overwrite {path}")
    existed = path.exists()
    path.open("a").close()
    if not existed:
        path.resolve().unlink()


def write_json(path: Path | None, content: dict[str, Any]) -> None:
    if path is not None:
        path.write_text(json.dumps(content, indent=2) + "\n")
