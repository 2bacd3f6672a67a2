import doctest
from pathlib import Path


def test_the_library_example_in_the_manual_runs_as_shown():
    results = doctest.testfile(str(Path(__file__).parents[2] / "docs" / "timing.md"), module_relative=False)
    assert results.attempted and not results.failed
