"""A plan whose decisions can be added and removed one at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterable


class Picked(ABC):
    picks: list[int]

    @abstractmethod
    def add(self, decision: int) -> None: ...

    @abstractmethod
    def remove(self, decision: int) -> None: ...

    @abstractmethod
    def gain_of(self, decision: int) -> float:
        """What one more decision would add."""

    def set_picks(self, picks: Iterable[int]) -> None:
        """Change to these picks, touching only those that differ."""
        wanted = list(picks)
        for decision in sorted(set(self.picks).difference(wanted)):
            self.remove(decision)
        for decision in sorted(set(wanted).difference(self.picks)):
            self.add(decision)
        self.picks = wanted
