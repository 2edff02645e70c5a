"""`drills check`."""

from collections.abc import Sequence

from rich.table import Table

from drills.app.checking import Checked
from drills.audit.report import Report
from drills.support.errors import DrillsError
from drills.support.numbers import counted
from drills.terminal.screen import console, print_json, say

_COLUMNS = ("Dis-\nagreed", "Rejected\ndraws", "Distinct", "Top\nanswer", "Fair", "Carried")


def show_check(checked: Checked, draws: int, *, as_json: bool) -> None:
    reports = checked.reports
    if as_json:
        print_json([vars(report) for report in reports])
    elif reports:
        _show(reports)
    if faulty := [report.id for report in reports if report.faults]:
        raise DrillsError(f"there are faults in {len(faulty)} of {len(reports)}: {', '.join(faulty)}.")
    if checked.style:
        say(str(checked.style))
    skills = f"{counted(checked.skills, 'skill')}, at {counted(draws, 'draw')} each"
    say(f"There are no faults in {skills}, or in {counted(checked.blueprints, 'blueprint')}.")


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
