"""A solver's named quantities, any of which can be pinned while the rest is worked again from there."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from drills.support.observed import Observer


class Working:
    """Set each quantity once, as `q.name = value`, and read it back as `q.name` to go on from it."""

    __slots__ = ("__dict__", "_observer", "_pins")

    def __init__(self, pins: Mapping[str, Any], observer: Observer | None) -> None:
        object.__setattr__(self, "_pins", pins)
        object.__setattr__(self, "_observer", observer)

    def __setattr__(self, name: str, value: Any) -> None:
        value = self._pins.get(name, value)
        self.__dict__[name] = self._observer.named(name, value) if self._observer else value

    __setitem__ = __setattr__

    def __getitem__(self, name: str) -> Any:
        return self.__dict__[name]

    def __contains__(self, name: str) -> bool:
        return name in self.__dict__

    if TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any: ...


def by_name(result: Any, sought: str) -> Mapping[str, Any]:
    """What a solver, a witness or a mistake gives. A bare value is the quantity sought."""
    if isinstance(result, Working):
        return vars(result)
    return result if isinstance(result, Mapping) else {sought: result}
