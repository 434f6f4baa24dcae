"""A simulation's parameters, as a mapping."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping
from typing import TYPE_CHECKING, Any

from ._values import is_list, items_of, real_of, shown
from .errors import InputError

if TYPE_CHECKING:
    from ._simulation import Simulation


class NoSuchParameter(InputError, KeyError):
    def __str__(self) -> str:
        return str(self.args[0])  # A KeyError would put it in quotes.


class Parameters(MutableMapping[str, Any]):
    """The values that the next step will use. Assign to change them.

    Where replicas differ in a parameter, its value is a read-only array. Assign a number to set it in all replicas, or
    a value for each. `update` changes all that it is given, or none if any is refused.
    """

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation

    def _by_replica(self) -> list[dict[str, float]]:
        with self._simulation._held() as core:
            return [core.parameters(replica) for replica in range(self._simulation._about.replicas or 1)]

    def _known(self, name: object) -> str:
        names = list(self)
        if not isinstance(name, str) or name not in names:
            known = f"only: {', '.join(names)}" if names else "nor any other"
            raise NoSuchParameter(f"{self._simulation.rule} has no parameter {shown(name)}, {known}")
        return name

    def __getitem__(self, name: str) -> Any:
        name = self._known(name)
        values = [each[name] for each in self._by_replica()]
        if len(set(values)) == 1:
            return values[0]
        import numpy as np

        array = np.array(values)
        array.flags.writeable = False
        return array

    def __setitem__(self, name: str, value: Any) -> None:
        self.update({name: value})

    def __delitem__(self, name: str) -> None:
        raise InputError("a rule's parameters can be changed, but not removed")

    def __iter__(self) -> Iterator[str]:
        with self._simulation._held() as core:
            return iter(core.parameters(0))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __repr__(self) -> str:
        return repr(dict(self))

    def update(self, other: Any = (), /, **more: Any) -> None:
        given = {self._known(name): value for name, value in dict(other, **more).items()}
        values = {name: [real_of(name, each) for each in items_of(name, value)] for name, value in given.items()}
        lists = [name for name, value in given.items() if is_list(value)]
        replicas = self._simulation._about.replicas
        for name in lists:
            if not replicas or len(values[name]) != replicas:
                each = f", or one for each of the {replicas} replicas" if replicas else ""
                raise InputError(f"{name} takes one number{each}, not a list of {len(values[name])}")
        with self._simulation._held() as core:
            if lists:
                core.set_replica_parameters(
                    [{name: each[at % len(each)] for name, each in values.items()} for at in range(replicas)]
                )
            else:
                core.set_parameters({name: each[0] for name, each in values.items()})
