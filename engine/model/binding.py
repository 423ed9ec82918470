"""Which cloud a stack was made on. It is kept as one text, and holds no credential."""

import json
from dataclasses import asdict, dataclass, fields

LOCAL = "local"


@dataclass(frozen=True, slots=True)
class Binding:
    # Its entry in clouds.yaml.
    name: str
    # Where it signs in, and any address that the entry sets for a service.
    endpoint: str = ""
    region: str = ""
    project_id: str = ""
    project: str = ""
    # Key pairs belong to a user, not to the project.
    user_id: str = ""

    @classmethod
    def parse(cls, text: str) -> "Binding":
        if not text.startswith("{"):
            return cls(text)
        stored = json.loads(text)
        return cls(**{field.name: stored.get(field.name, "") for field in fields(cls)})

    def __str__(self) -> str:
        return LOCAL if self.name == LOCAL else json.dumps(asdict(self))

    @property
    def label(self) -> str:
        if self.name == LOCAL:
            return "local cloud (simulated)"
        return f"{self.name}, project {self.project}" if self.project else self.name

    def difference(self, now: "Binding") -> str | None:
        """How `now` is another place, where the stack's objects would seem to be gone."""
        if self.endpoint != now.endpoint:
            return f"at {now.endpoint}, not at {self.endpoint}"
        if self.region != now.region:
            return f"at the region '{now.region}', not at '{self.region}'"
        if self.project_id != now.project_id:
            return (
                f"at the project {now.project} ({now.project_id}), "
                f"not at {self.project} ({self.project_id})"
            )
        return None
