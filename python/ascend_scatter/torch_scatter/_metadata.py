"""Makes `importlib.metadata` find a distribution named torch_scatter."""

import os
import re
from collections.abc import Iterator
from importlib.metadata import Distribution, DistributionFinder
from pathlib import Path

VERSION = "2.1.2"

_FILES = {
    "METADATA": f"Metadata-Version: 2.1\nName: torch_scatter\nVersion: {VERSION}\n"
    "Summary: The functions of torch_scatter, served by ascend-scatter\n",
    "top_level.txt": "torch_scatter\n",
}
_ANY_DISTRIBUTION = DistributionFinder.Context()


class _TorchScatter(Distribution):
    def read_text(self, filename: str) -> str | None:
        return _FILES.get(filename)

    def locate_file(self, path: str | os.PathLike[str]) -> Path:
        return Path(__file__).parents[1] / path


class MetadataFinder(DistributionFinder):
    """For `sys.meta_path`. It finds no module."""

    def find_spec(self, *args: object, **kwargs: object) -> None:
        return None

    def find_distributions(
        self, context: DistributionFinder.Context = _ANY_DISTRIBUTION
    ) -> Iterator[Distribution]:
        searches_own_folders = "path" in vars(context)
        is_wanted = re.fullmatch(r"torch[-_.]+scatter", context.name or "torch_scatter", re.I)
        if is_wanted and not searches_own_folders:
            yield _TorchScatter()
