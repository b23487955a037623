"""What a reviewer needs, beside the sets, to repeat a backtest."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from anchored import __version__
from anchored.panel.model import Origin
from anchored.research.scoring.replay import Replay


@dataclass(frozen=True)
class InputFile:
    name: str
    # None for a DataFrame or a range.
    sha256: str | None


@dataclass(frozen=True)
class Run:
    software: str
    inputs: list[InputFile]
    events_sha256: str
    model_kinds: list[str]
    # Those that were given, by their names in Python.
    options: dict[str, object]

    @classmethod
    def of(
        cls, replayed: Replay, origins: Iterable[Origin], options: Mapping[str, object]
    ) -> "Run":
        kinds = replayed.events.scope.model[replayed.outcomes.scored].compact().texts
        return cls(
            software=f"anchored {__version__}",
            inputs=[InputFile(each.without_folder, each.sha256) for each in dict.fromkeys(origins)],
            events_sha256=replayed.events.sha256,
            model_kinds=sorted(set(kinds) - {""}),
            options={name: value for name, value in options.items() if value},
        )
