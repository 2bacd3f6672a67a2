"""The raw figures of a run."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path


@dataclass
class Results:
    setting: dict[str, str] = field(default_factory=dict)
    # One value for each round, under "measure/database".
    samples: dict[str, list[float]] = field(default_factory=dict)
    seconds_by_scenario: dict[str, float] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)

    def record(self, measure: str, database: str, value: float) -> None:
        self.samples.setdefault(f"{measure}/{database}", []).append(value)

    def values(self, measure: str, database: str) -> list[float]:
        return self.samples.get(f"{measure}/{database}", [])

    def add_seconds(self, scenario: str, seconds: float) -> None:
        self.seconds_by_scenario[scenario] = self.seconds_by_scenario.get(scenario, 0) + seconds

    def save(self, path: Path) -> None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(asdict(self), indent=1))
