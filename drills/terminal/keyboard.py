"""A prompt with one-key commands, under a status line that stays current."""

import os
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from prompt_toolkit import PromptSession
from prompt_toolkit.application import get_app
from prompt_toolkit.filters import Condition
from prompt_toolkit.formatted_text import StyleAndTextTuples
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.output import Output, create_output

from drills.terminal.replies import Reply


@dataclass(frozen=True)
class _Pressed:
    command: str


def prompt_output() -> Output:
    # A prompt never needs to know where the cursor is, and some terminals are slow to say.
    os.environ.setdefault("PROMPT_TOOLKIT_NO_CPR", "1")
    return create_output(sys.stderr, always_prefer_tty=True)


class Keyboard:
    def __init__(self) -> None:
        self._output, self._is_staying = prompt_output(), False

    def stay(self) -> None:
        """The last key left its question open. Enter after a key is a habit, so the next prompt passes over one."""
        self._is_staying = True

    def ask(
        self,
        label: str,
        status: Callable[[], str],
        keys: Mapping[str, str],
        expired: Callable[[], bool] = lambda: False,
        *,
        free_text: bool = False,
    ) -> Reply:
        """`keys` maps a key to a command. Letters and spaces act only on an empty line, since answers hold them.

        `free_text` may begin with any character, so a command is then a line of its own.
        """
        was_staying, self._is_staying = self._is_staying, False
        typed = {key: command for key, command in keys.items() if free_text and len(key) == 1}
        pressed = {key: command for key, command in keys.items() if key not in typed}
        note = " · keys need Enter" * bool(typed)

        def message() -> StyleAndTextTuples:
            return [("" if "NO_COLOR" in os.environ else "ansibrightblack", f"{status()}{note}\n"), ("bold", label)]

        def watch_the_clock(app: Any) -> None:
            if app.is_running and not app.is_done and expired():
                app.exit(result=_Pressed("time"))

        session: PromptSession[Any] = PromptSession(
            message, key_bindings=_bindings(pressed), output=self._output, refresh_interval=0.5, erase_when_done=True
        )
        session.app.after_render += watch_the_clock
        try:
            result = session.prompt()
        except (KeyboardInterrupt, EOFError):
            return Reply("", "quit")
        text = session.default_buffer.text.strip()
        if isinstance(result, _Pressed):
            return Reply(text, result.command)
        if was_staying and not text:
            return self.ask(label, status, keys, expired, free_text=free_text)
        return Reply("", typed[text]) if text in typed else Reply(text)


def _bindings(keys: Mapping[str, str]) -> KeyBindings:
    bindings = KeyBindings()
    on_empty_line = Condition(lambda: not get_app().current_buffer.text)
    for key, command in keys.items():

        def press(event: KeyPressEvent, command: str = command) -> None:
            event.app.exit(result=_Pressed(command))

        bindings.add(key, filter=on_empty_line if len(key) == 1 and (key.isalpha() or key == " ") else True)(press)
    return bindings
