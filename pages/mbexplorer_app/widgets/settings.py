"""A page's settings as one typed, frozen record, which holds their defaults and checks.

    class TraceSettings(Settings, page="traces"):
        test = Choice({"g-test": "G-test", "oracle": "Oracle"})
        target = Choice[str](lambda s: s.model.graph.measured, lambda s: s.model.outcome)
        check_seed = Number(0, MAX_SEED, 0)  # Stored as "traces.check-seed".

    TraceSettings.read().target  # The checked value.
    TraceSettings.target.select("Target")  # A widget that is bound to it. Returns the value.
    TraceSettings.target.store("X")

A stored value may come from a link or from another model. One that does not fit reads as the
default, and stays stored for when it fits again. A field's name is its stored key, so a field that
is renamed must keep the old name as `key`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, ClassVar, Generic, NoReturn, Self, TypeVar, overload

from mbexplorer.api.links import numbered
from mbexplorer.errors import InputError
from mbexplorer.model.model import MAX_SEED, Model
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.widgets import controls

T = TypeVar("T")
N = TypeVar("N", int, float)
# A function of the record. It may read `model` and the other fields.
Derived = Callable[[Any], T]


@dataclass(frozen=True)
class Settings:
    model: Model
    stored: Mapping[str, Any]
    page: ClassVar[str]

    def __init_subclass__(cls, page: str) -> None:
        cls.page = page

    @classmethod
    def read(cls) -> Self:
        work = workspace()
        return cls(work.model, MappingProxyType(dict(work.settings)))


class Setting(ABC, Generic[T]):
    """A field. Read from a record, it is the value; read from the class, it is the field."""

    def __init__(self, key: str | None = None) -> None:
        self._name = key

    def __set_name__(self, owner: type[Settings], name: str) -> None:
        self._owner, self._name = owner, self._name or name.replace("_", "-")

    @overload
    def __get__(self, record: None, owner: type) -> Self: ...
    @overload
    def __get__(self, record: Settings, owner: type) -> T: ...
    def __get__(self, record: Settings | None, owner: type) -> Self | T:
        return self if record is None else self.checked(record.stored.get(self.key), record)

    def __set__(self, record: Settings, value: NoReturn) -> None:
        raise AttributeError("A record of settings is frozen. Use the field's `store`.")

    @abstractmethod
    def checked(self, stored: Any, record: Settings) -> T:
        """`stored` if it fits, or else the default. It is None when nothing is stored."""

    @property
    def key(self) -> str:
        return f"{self._owner.page}.{self._name}" if self._owner.page else str(self._name)

    @property
    def value(self) -> T:
        return self.__get__(self._owner.read(), self._owner)

    def store(self, value: T) -> None:
        workspace().settings[self.key] = list(value) if isinstance(value, tuple) else value

    def clear(self) -> None:
        workspace().settings.pop(self.key, None)

    def numbered(self, place: int) -> Self:
        """One of a row of like fields, as for each treatment. The first is the field itself."""
        return self._with(_name=numbered(str(self._name), place))

    def _with(self, **changes: object) -> Self:
        changed = copy(self)
        vars(changed).update(changes)
        return changed


def _resolved(given: T | Derived[T], record: Settings) -> T:
    return given(record) if callable(given) else given


def _titled(options: Collection[Any], look: dict[str, Any]) -> dict[str, Any]:
    return {"format_func": options.__getitem__, **look} if isinstance(options, Mapping) else look


class Choice(Setting[T]):
    """One of `options`, which may map each to its title. Without a `default` among them, the
    first is the default."""

    def __init__(
        self,
        options: Collection[T] | Derived[Collection[T]] = (),
        default: T | Derived[T | None] | None = None,
        *,
        key: str | None = None,
    ) -> None:
        super().__init__(key)
        self._options, self._default = options, default

    def among(self, options: Collection[T], default: T | None = None) -> Self:
        """The same field, with options that only the page knows, such as a result's rows."""
        return self._with(_options=options, _default=self._default if default is None else default)

    @property
    def options(self) -> Collection[T]:
        return _resolved(self._options, self._owner.read())

    def checked(self, stored: Any, record: Settings) -> T:
        options: Collection[T] = _resolved(self._options, record)
        if not options:
            raise InputError("This model offers nothing to choose from here.")
        for wanted in (stored, _resolved(self._default, record)):
            for option in options:
                if option == wanted:
                    return option
        return next(iter(options))

    def select(self, label: str, **look: Any) -> T:
        options = self.options
        return controls.select(self.key, label, list(options), self.value, **_titled(options, look))

    def select_name(self: "Choice[str]", label: str, **look: Any) -> str:
        """For the names of variables."""
        names = controls.name_options(self.key, self.options)
        return controls.select(self.key, label, names, self.value, **look)

    def segments(self, label: str, **look: Any) -> T:
        """The titles are Markdown, so they must never be the user's names."""
        options, value = self.options, self.value
        titles: Mapping[T, str] = (
            options if isinstance(options, Mapping) else {each: str(each) for each in options}
        )
        return controls.segments(self.key, label, titles, value, **look)


class Choices(Setting[tuple[T, ...]]):
    """Any number of `options`, in the order in which they were chosen."""

    def __init__(
        self,
        options: Collection[T] | Derived[Collection[T]] = (),
        default: Sequence[T] | Derived[Sequence[T]] = (),
        *,
        key: str | None = None,
    ) -> None:
        super().__init__(key)
        self._options, self._default = options, default

    def among(self, options: Collection[T], default: Sequence[T] | None = None) -> Self:
        return self._with(_options=options, _default=self._default if default is None else default)

    def checked(self, stored: Any, record: Settings) -> tuple[T, ...]:
        options: list[T] = list(_resolved(self._options, record))
        wanted = stored if type(stored) is list else _resolved(self._default, record)
        return tuple(dict.fromkeys(options[options.index(n)] for n in wanted if n in options))

    def multiselect(self, label: str, **look: Any) -> tuple[T, ...]:
        options: Collection[T] = _resolved(self._options, self._owner.read())
        look = _titled(options, look)
        return tuple(controls.names(self.key, label, list(options), self.value, **look))

    def multiselect_names(self: "Choices[str]", label: str, **look: Any) -> tuple[str, ...]:
        """For the names of variables."""
        names = controls.name_options(self.key, _resolved(self._options, self._owner.read()))
        return tuple(controls.names(self.key, label, names, self.value, **look))


class Number(Setting[N]):
    """From `low` to `high`. It is a whole number if `low` is one."""

    def __init__(self, low: N, high: N, default: N | Derived[N], *, key: str | None = None) -> None:
        super().__init__(key)
        self._low: N = low
        self._high: N = high
        self._default: N | Derived[N] = default

    def between(self, low: N, high: N, default: N | None = None) -> Self:
        """The same field, with limits that only the page knows."""
        kept = self._default if default is None else default
        return self._with(_low=low, _high=high, _default=kept)

    def checked(self, stored: Any, record: Settings) -> N:
        kind = type(self._low)
        if type(stored) in (int, kind) and self._low <= stored <= self._high:
            return kind(stored)
        return min(max(self._low, _resolved(self._default, record)), self._high)

    def input(self, label: str, **look: Any) -> N:
        return controls.number(self.key, label, self._low, self._high, self.value, **look)


class Seed(Number[int]):
    def __init__(self, default: int | Derived[int] = 0, *, key: str | None = None) -> None:
        super().__init__(0, MAX_SEED, default, key=key)

    def input(self, label: str = "Seed", **look: Any) -> int:
        return super().input(label, **{"help": "The same seed gives the same rows.", **look})


class Switch(Setting[bool]):
    def __init__(self, default: bool = False, *, key: str | None = None) -> None:
        super().__init__(key)
        self._default = default

    def checked(self, stored: Any, record: Settings) -> bool:
        return bool(stored) if stored in (False, True) else self._default

    def toggle(self, label: str, **look: Any) -> bool:
        return controls.toggle(self.key, label, self.value, **look)


class Parsed(Setting[T]):
    """Any other kind of value. `parse` is given what is stored, or None, and must not raise."""

    def __init__(self, parse: Callable[[Any], T], *, key: str | None = None) -> None:
        super().__init__(key)
        self._parse = parse

    def checked(self, stored: Any, record: Settings) -> T:
        return self._parse(stored)
