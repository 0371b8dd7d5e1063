"""Keeps the compilers' caches on disk apart for each build of this package, and for each patch.

torch's keys cover the graph that Dynamo records, but not the Python code that traces our operators
and their gradients. So this adds to `cache_key_tag`, which is part of all those keys.
"""

import hashlib
import re
from importlib import metadata
from pathlib import Path

import torch


def _version() -> str:
    try:
        return metadata.version("ascend-scatter")
    except metadata.PackageNotFoundError:  # It is used from a source tree.
        return "uninstalled"


def _hash_of_sources(package: Path) -> str:
    digest = hashlib.sha256()
    for path in sorted(package.rglob("*.py")):
        digest.update(f"{path.relative_to(package)}\0".encode() + path.read_bytes() + b"\0")
    return digest.hexdigest()[:16]


# Read at import, because an upgrade may replace the files while this process runs the old code.
_BUILD = f"{_version()}-{_hash_of_sources(Path(__file__).parents[2])}"
_OUR_PART = re.compile(r"\(ascend-scatter-[^)]*\)")

_patch = ""


def add_to_tag() -> None:
    """Keeps the user's own tag. It must be called again for each traced call, because the user may
    have replaced the tag since, and because in newer releases of torch each thread has its own."""
    config, ours = torch.compiler.config, f"(ascend-scatter-{_BUILD}{_patch})"
    if ours not in config.cache_key_tag:
        config.cache_key_tag = _OUR_PART.sub("", config.cache_key_tag) + ours


def set_patch(description: str) -> None:
    """`description` says how a patch changes what is traced. It is empty if none does."""
    global _patch
    _patch = description and f"-{hashlib.sha256(description.encode()).hexdigest()[:16]}"
    add_to_tag()
