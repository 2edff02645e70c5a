"""Asks for a template's givens at the keyboard."""

from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.key_binding import KeyBindings
from rich.text import Text

from drills.app.givens_form import Given
from drills.app.interview import Interview
from drills.app.solving import Solution, Solver, values_of
from drills.render.terminal import to_terminal
from drills.support.errors import UsageError
from drills.terminal.keyboard import prompt_output
from drills.terminal.screen import console, say

_MOST_WAYS = 9


class Asking:
    def __init__(self, solver: Solver, interview: Interview) -> None:
        self._solver, self._interview, self._form = solver, interview, solver.form
        self._screen, self._output = console(stderr=True), prompt_output()

    def run(self) -> Solution | None:
        """None if the user leaves."""
        self._screen.print(Text.assemble((self._form.template.id, "bold"), f": {self._form.skill.profile.summary}"))
        self._screen.print("Tab accepts the rest · NAME=VALUE sets any given · Ctrl-C leaves", style="dim")
        with suppress(KeyboardInterrupt, EOFError):
            if not self._interview.values:
                self._from_the_start()
            return self._until_solved()
        return None

    def _from_the_start(self) -> None:
        self._choose_a_way()
        self._ask_each()
        if others := self._interview.others():
            self._screen.print(f"\nIt also takes: {' '.join(given.usage for given in others)}")
            while self._change("Enter solves it · a name sets that given"):
                self._ask_each()

    def _until_solved(self) -> Solution:
        while True:
            self._ask_each()
            try:
                return self._solver.solve(self._interview.values)
            except UsageError as refusal:
                say("\n".join(["", str(refusal), *self._solver.referrals(self._interview.values)]))
                say(f"So far: {self._solver.command(self._interview.values)}")
            if not self._change("a name changes that given · Enter goes through them again"):
                self._interview.ask_for(self._interview.values or self._form.givens)

    def _choose_a_way(self) -> None:
        ways = {str(number): way for number, way in enumerate(self._form.ways[:_MOST_WAYS], 1)}
        if len(ways) < 2:
            self._interview.follow(ways.get("1", {}))
            return
        self._screen.print("\nWhich givens do you have?")
        for number, way in ways.items():
            self._screen.print(f"  {number}  {self._form.outline(way)}")
        self._screen.print("  0  others: go through them all")
        while (number := self._line("Number [1]: ")[0] or "1") not in ("0", *ways):
            if "=" not in number:
                say(f"Type a number from 0 to {len(ways)}, or NAME=VALUE.")
            elif self._changed(number):
                return  # what is set tells the way, and whatever it lacks is asked for next
        if number in ways:
            self._interview.choose(ways[number])
        else:
            self._interview.ask_for(self._form.givens)

    def _ask_each(self) -> None:
        while given := self._interview.next():
            self._introduce(given)
            self._answer(given)

    def _answer(self, given: Given) -> None:
        """A bad value comes back, to be mended."""
        label = f"{given.name} = " if given.default is None else f"{given.name} [{given.default}] = "
        text = self._interview.values.get(given.name, "")
        while True:
            text, is_last = self._line(label, text)
            try:
                self._interview.answer(given, text, is_last=is_last)
            except UsageError as fault:
                say(f"  {fault}")
            else:
                return

    def _introduce(self, given: Given) -> None:
        also = f"Also called {', '.join(given.other_names)}" if given.other_names else ""
        optional = "Enter leaves it out" if given.default is None and not given.is_required else ""
        self._screen.print()
        if given.meaning:
            self._screen.print(to_terminal(given.meaning))
        if hints := " · ".join(filter(None, [values_of(given), also, optional])):
            self._screen.print(hints, style="dim")

    def _change(self, legend: str) -> bool:
        """False if nothing is typed."""
        self._screen.print(legend, style="dim")
        while text := self._line("Change: ")[0]:
            if self._changed(text):
                return True
        return False

    def _changed(self, text: str) -> bool:
        """Says why, if not."""
        try:
            self._interview.change(text)
        except UsageError as fault:
            say(f"  {fault}")
            return False
        return True

    def _line(self, label: str, text: str = "") -> tuple[str, bool]:
        """What was typed, and whether Tab ended it."""
        keys = KeyBindings()
        keys.add("tab")(lambda event: event.app.exit(result=None))
        session: PromptSession[str | None] = PromptSession([("bold", label)], key_bindings=keys, output=self._output)
        by_tab = session.prompt(default=text) is None
        return session.default_buffer.text.strip(), by_tab
