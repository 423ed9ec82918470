"""Records which cloud, region and project a stack was created on."""

import json
from dataclasses import asdict, dataclass, fields

LOCAL = "local"
# Used instead of a cloud's name for a manifest, which is bound to no cloud.
MANIFEST = "(manifest)"


@dataclass(frozen=True, slots=True)
class CloudBinding:
    """The cloud, region and project that a stack belongs to.

    It is stored as one string, which `str` writes and `parse` reads. It holds no credential.
    """

    # The name of the cloud's entry in clouds.yaml.
    name: str
    # The authentication URL, and any URL that the entry sets for a single service.
    endpoint: str = ""
    region: str = ""
    project_id: str = ""
    project: str = ""
    # The user is recorded because key pairs belong to a user, not to the project.
    user_id: str = ""
    # False if it was stored by a version that ignored OS_REGION_NAME.
    heeds_region: bool = True

    @classmethod
    def parse(cls, text: str) -> "CloudBinding":
        """Read a binding from its stored string, which is JSON or just a cloud's name."""
        if not text.startswith("{"):
            return cls(text)
        stored = json.loads(text)
        known = {field.name: stored[field.name] for field in fields(cls) if field.name in stored}
        known.setdefault("heeds_region", False)
        return cls(**known)

    def __str__(self) -> str:
        stored = asdict(self)
        if not self.heeds_region:
            del stored["heeds_region"]  # Bindings are compared as text, so it must stay as it was.
        return LOCAL if self.name == LOCAL else json.dumps(stored)

    @property
    def label(self) -> str:
        """Return the cloud's name, project and region in words for the operator."""
        if self.name == LOCAL:
            return "local cloud (simulated)"
        details = {"project": self.project, "region": self.region}
        return ", ".join([self.name, *(f"{what} {it}" for what, it in details.items() if it)])

    def describe_mismatch(self, now: "CloudBinding") -> str | None:
        """Describe how `now` differs in endpoint, region or project, or return None if it does not.

        With any such difference, all the stack's objects would seem to be gone.
        """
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
