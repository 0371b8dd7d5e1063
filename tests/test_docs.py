"""Every example in the docs and docstrings runs, and every link leads somewhere."""

import doctest
import enum
import inspect
import re
import sys

import pytest

import ascend_scatter
from ascend_scatter._patch import Patch
from ascend_scatter._profile import ProfiledCall, Report
from ascend_scatter._simulate import Launch, Simulation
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


def public_names(owner, prefix=""):
    """The functions, classes and methods under a module or a class."""
    for name in getattr(owner, "__all__", None) or vars(owner):
        member = getattr(owner, name, None)
        if name.startswith("_") or not (callable(member) or inspect.ismodule(member)):
            continue
        if not inspect.ismodule(member):
            yield prefix + name, member
        if not inspect.isfunction(member):
            yield from public_names(member, f"{prefix}{name}.")


# Users get these from patch(), simulate() and profile().
RETURNED = (Patch, Simulation, Launch, Report, ProfiledCall)
PUBLIC = dict(public_names(ascend_scatter))
for returned in RETURNED:
    PUBLIC |= {returned.__name__: returned, **dict(public_names(returned, f"{returned.__name__}."))}


def test_the_search_finds_every_kind_of_public_name():
    assert {
        "scatter_add_",
        "tf.scatter_nd",
        "reference.scatter_elements_v2",
        "atb.AtbError",
        "atb.ScatterElementsV2Param.ReductionType",
        "atb.ScatterElementsV2Operation.execute",
        "Patch.undo",
    } < PUBLIC.keys()


@pytest.mark.parametrize("name", PUBLIC)
def test_a_docstring_describes_each_argument(name):
    member = PUBLIC[name]
    assert member.__doc__
    if member not in (Patch, Simulation, Report) and not isinstance(member, enum.EnumMeta):
        described = re.findall(r"^    (\w+): \S", inspect.cleandoc(member.__doc__), re.MULTILINE)
        assert described == [one for one in inspect.signature(member).parameters if one != "self"]


@pytest.mark.parametrize("name", PUBLIC)
def test_a_docstring_has_an_example_that_runs(name):
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, {}, name, name, 0)
    results = doctest.DocTestRunner().run(example)
    assert results.attempted > 1
    assert results.failed == 0
    if inspect.isfunction(PUBLIC[name]):
        assert any(f".{PUBLIC[name].__name__}(" in line.source for line in example.examples)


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
    assert len(re.findall(r"launch +\w+ on 4\d cores", output)) == 3


def test_the_report_in_the_readme_is_current():
    command = "ascend-scatter profile examples/unedited.py"
    assert f"$ {command}\n{succeed(*command.split())}```" in PAGES["README.md"].read_text()
