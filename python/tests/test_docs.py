"""The examples in the docstrings and in the manual run."""

import doctest
import runpy
from pathlib import Path

import numpy as np
import pytest

import planetoid
from planetoid import NeighborIndex, Neighbors, Planet

DOCUMENTED = [planetoid, Neighbors, Neighbors.to_csr, Planet, NeighborIndex] + [
    method
    for owner in [Planet, NeighborIndex]
    for name, method in vars(owner).items()
    if callable(method) and not name.startswith("_")
]


def assert_examples_pass(text, name, names):
    examples = doctest.DocTestParser().get_doctest(text, names, name, None, 0)
    results = doctest.DocTestRunner().run(examples)
    assert results.attempted > 0
    assert results.failed == 0


@pytest.mark.parametrize("item", DOCUMENTED, ids=lambda item: item.__name__)
def test_docstring(item):
    names = {"np": np, "Planet": Planet, "NeighborIndex": NeighborIndex}
    assert_examples_pass(item.__doc__, item.__name__, names)


@pytest.mark.parametrize("page", ["README.md", "../docs/python.md"])
def test_manual(page):
    text = (Path(__file__).parent.parent / page).read_text(encoding="utf-8")
    assert_examples_pass(text.replace("```", ""), page, {})


def test_the_typed_script_runs():
    runpy.run_path(str(Path(__file__).with_name("typed_script.py")))
