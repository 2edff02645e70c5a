"""Plants each small fault in the code that makes keys and marks answers, and counts those that the tests stop.

Usage: python -m scripts.mutation.engine [FILE]...
"""

from pathlib import Path

import click
import pytest

from drills.support.shadowing import HOME

from .faults import faults_in
from .limits import confine
from .suite import Suite

_CODE = """
    answers/*.py  model/marking.py  model/carrying.py  model/weighting.py
    support/numbers.py  support/values.py  support/reals.py
    authoring/solved.py  authoring/errand.py  authoring/asked.py  authoring/compose.py  authoring/claims.py
    authoring/options.py  authoring/precision.py  authoring/rounding.py  authoring/follows.py  authoring/rules.py
    classroom/marks.py  classroom/results.py  classroom/regrade.py  classroom/rulings.py
"""
_TESTS = ("grading", "questions", "classroom", "authoring", "test_numbers.py", "templates/test_published.py")

_OPTIONS = ("-qq", "--tb=no", "--capture=sys", "-p", "no:cacheprovider")  # forks would share a captured descriptor


@click.command(help=__doc__)
@click.argument("files", nargs=-1, type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--seconds", default=1.5, show_default=True, help="Of tests, for one fault at most.")
@click.option("--tests", multiple=True, help="A file or folder of tests to try (repeatable).  [default: the engine's]")
@click.option("--only", type=click.Path(exists=True, path_type=Path), help="The faults that an earlier run printed.")
def main(files: tuple[Path, ...], seconds: float, tests: tuple[str, ...], only: Path | None) -> None:
    confine()
    files = files or tuple(file for pattern in _CODE.split() for file in sorted((HOME / "drills").glob(pattern)))
    faults = [fault for file in files for fault in faults_in(file)]
    if only:
        listed = set(only.read_text().splitlines())
        faults = [fault for fault in faults if str(fault) in listed]
    suite = Suite(faults, seconds)
    pytest.main([*(tests or (str(HOME / "tests" / name) for name in _TESTS)), *_OPTIONS], [suite])
    print(f"The tests stop {suite.stopped:,} of {len(faults):,} faults, or {suite.stopped / len(faults):.1%}.")


if __name__ == "__main__":
    main()
