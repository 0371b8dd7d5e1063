"""Every example in the README and the docs runs, and every link leads somewhere."""

import doctest
import re
import sys

import pytest

from support.native_build import ROOT, succeed

PAGES = {page.name: page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
EXAMPLES = {
    name: blocks
    for name, page in PAGES.items()
    if (blocks := re.findall(r"^```py\w*\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL))
}


@pytest.mark.parametrize("name", EXAMPLES)
def test_examples(name):
    assert all(block.startswith(">>> ") for block in EXAMPLES[name])
    examples = doctest.DocTestParser().get_doctest("\n".join(EXAMPLES[name]), {}, name, name, 0)
    assert doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples).failed == 0


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links():
    for page in PAGES.values():
        for path, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.is_file(), f"{page.name} links to {path}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to #{anchor}"


def test_the_demo():
    output = succeed(sys.executable, "examples/demo.py")
    assert output.count("1215488 elements compared, 0 differ") == 2
    assert len(re.findall(r"plan +\w+ on 48 cores", output)) == 2
