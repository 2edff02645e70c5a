"""`drills check`."""

from collections.abc import Sequence
from pathlib import Path

from rich.table import Table

from drills.audit.report import Report
from drills.audit.review import review
from drills.authoring.skills import Skill
from drills.papers.catalogue import Catalogue
from drills.papers.discovery import files_in, load_catalogue
from drills.papers.generate import generate
from drills.support.errors import DrillsError, UsageError
from drills.support.numbers import counted
from drills.support.parallel import in_parallel
from drills.terminal.screen import console, print_json, say, tracked

_COLUMNS = ("Dis-\nagreed", "Rejected\ndraws", "Distinct", "Top\nanswer", "Fair", "Carried")


def check(names: Sequence[str], topics: Sequence[str], folders: Sequence[Path], draws: int, *, as_json: bool) -> None:
    """A name is an id unless it is written as a path or only a folder has it."""
    catalogue = load_catalogue(folders)
    places = [Path(name) for name in names if name not in catalogue.skills and (Path(name).exists() or "/" in name)]
    ids = [name for name in names if Path(name) not in places or name in catalogue.skills]
    files = {file for place in places for file in files_in(place)}
    catalogue = load_catalogue([*folders, *places]) if places else catalogue
    ids += [id for id, skill in catalogue.skills.items() if skill.file in files]
    blueprints = [name for name, file in catalogue.blueprints.items() if file in files or not (names or topics)]
    if names and not ids and not blueprints:
        raise UsageError(f"{', '.join(names)} holds no template, bank file or blueprint.")
    skills = catalogue.select(topics, ids) if ids or topics or not names else []
    reports = _reviews(skills, draws)
    reports += filter(None, (_blueprint_faults(name, catalogue) for name in blueprints))
    if as_json:
        print_json([vars(report) for report in reports])
    elif reports:
        _show(reports)
    if faulty := [report.id for report in reports if report.faults]:
        raise DrillsError(f"faults in {len(faulty)} of {len(reports)}: {', '.join(faulty)}.")
    say(f"No faults. Skills: {len(skills)}, at {counted(draws, 'draw')} each. Blueprints: {len(blueprints)}.")


def _reviews(skills: Sequence[Skill], draws: int) -> list[Report]:
    if len(skills) == 1:
        return [review(skills[0], draws, tracked)]
    return list(in_parallel(lambda skill: review(skill, draws), skills, tracked, "Checking"))


def _blueprint_faults(name: str, catalogue: Catalogue) -> Report | None:
    try:
        generate(catalogue.blueprint(name), catalogue, "check")
    except DrillsError as error:
        return Report(name, faults=[f"blueprint {name}: {error}"])
    return None


def _show(reports: Sequence[Report]) -> None:
    table = Table(box=None, pad_edge=False, padding=(0, 1, 0, 0))
    table.add_column("Skill", overflow="fold")
    for name in _COLUMNS:
        table.add_column(name, justify="right")
    table.add_column("Best blind guess")
    for report in reports:
        strategy, edge = report.best_guess
        figures = (
            report.disagreements,
            report.rejected.total(),
            report.distinct,
            *(
                "" if x is None else f"{x:.1f}%"
                for x in (report.commonest_share, report.fair_share, report.carried_share)
            ),
        )
        table.add_row(report.id, *map(str, figures), f"{edge:+.1f} {strategy}")
    screen = console()
    screen.print(table, "Blind guesses are in points above chance.", sep="\n")
    for report in reports if len(reports) == 1 else []:
        screen.print(", ".join(f"{name} {edge:+.1f}" for name, edge in report.edges.items()))
        for reason, count in report.rejected.most_common():
            screen.print(f"Rejected {counted(count, 'time')}: {reason}")
    for report in reports:
        for note in dict.fromkeys(report.notes):
            screen.print(f"Note: {note}")
        for fault in report.faults:
            print(f"FAULT {fault}")
