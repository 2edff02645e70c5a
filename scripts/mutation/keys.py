"""Plants each small fault in each built-in template's solver and helpers, and counts those that the witness stops.

Usage: python -m scripts.mutation.keys [--faults N] [ID]...
"""

import gc
from collections import Counter

import click

from drills.authoring.drawing import TemplateSkill
from drills.papers.discovery import load_catalogue
from drills.support.parallel import in_parallel
from drills.terminal.screen import tracked

from .limits import confine
from .planting import Program, modules_of
from .trial import Outcome, Result, trial

TARGET = 0.99


def stopped_share(results: list[Result]) -> float:
    counts = Counter(result.outcome for result in results)
    return counts[Outcome.STOPPED] / max(counts[Outcome.STOPPED] + counts[Outcome.SURVIVES], 1)


def report(results: list[Result]) -> None:
    for result in (result for result in results if result.outcome is Outcome.SURVIVES):
        print(f"{result.fault}\n    drills solve {result.command}\n    then prints: {result.change}")
    print(f"Of {len(results):,} faults in {len({result.template for result in results})} templates:")
    counts = Counter(result.outcome for result in results)
    for outcome in Outcome:
        print(f"{counts[outcome]:8,} {outcome.value}")
    print(f"The witness stops {stopped_share(results):.2%} of the last two kinds.")


@click.command(help=__doc__)
@click.argument("ids", nargs=-1)
@click.option("--faults", type=click.IntRange(min=1), help="A sample of this many in each template.")
@click.option("--draws", default=5, show_default=True, help="Of each form.")
@click.option("--seed", default="1", show_default=True)
def main(ids: tuple[str, ...], faults: int | None, draws: int, seed: str) -> None:
    confine()
    catalogue = load_catalogue()
    chosen = map(catalogue.skill, ids or catalogue.skills)
    skills = [skill for skill in chosen if isinstance(skill, TemplateSkill) and skill.template.has_witness()]
    program = Program(modules_of("templates", "solvers"))
    gc.freeze()
    trials = in_parallel(lambda skill: trial(skill, program, draws, seed, faults), skills, tracked, "Planting faults")
    results = [result for each in trials for result in each]
    report(results)
    if stopped_share(results) < TARGET:
        raise click.ClickException(f"that is less than {TARGET:.0%}.")


if __name__ == "__main__":
    main()
