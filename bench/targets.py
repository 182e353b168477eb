"""Figures beside their targets."""

import os
from pathlib import Path


def shared() -> Path:
    """The folder with the labelled data sets and their scorer."""
    return Path(os.environ["CORROBORA_SHARED"])


class Targets:
    """Prints each figure, and remembers whether any target was missed."""

    def __init__(self) -> None:
        self.missed = 0

    def at_least(self, name: str, figure: float, target: float) -> None:
        self._show(name, figure, f">= {target}", figure >= target)

    def at_most(self, name: str, figure: float, target: float) -> None:
        self._show(name, figure, f"<= {target:.4g}", figure <= target)

    def note(self, name: str, figure: float) -> None:
        self._show(name, figure, "", True)

    def _show(self, name: str, figure: float, target: str, met: bool) -> None:
        self.missed += not met
        print(f"{name:<58}{figure:>9.3f}  {target:<9}{'' if met else 'MISSED'}", flush=True)
