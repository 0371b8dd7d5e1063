"""patch() and DTensor under the real torch_npu. The cases themselves are in on_stand_in/."""

import re

PYTEST = ("-m", "pytest", "-q", "-p", "no:cacheprovider", "--confcutdir=tests", "--tb=line")
CASES = [f"tests/npu/on_stand_in/test_{subject}.py" for subject in ("patch", "shards")]


def test_patch_and_dtensor(python_on_stand_in, package_with_binding):
    output = python_on_stand_in(package_with_binding, *PYTEST, *CASES)
    assert re.search(r"^\d+ passed(, \d+ warnings?)? in ", output, re.MULTILINE), output
