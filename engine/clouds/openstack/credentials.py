"""Turns the credential in a Barbican secret into the settings of a connection."""

import json
from contextlib import suppress
from tempfile import NamedTemporaryFile
from typing import Any

from ...model.errors import Problem, Refused
from ...model.sites import Hop

# The other methods can read local files or prompt, which a template's author must not cause.
_AUTH_TYPES = ("password", "v3password", "v3applicationcredential", "token", "v3token")
_EXAMPLE = '{"auth_type": "v3applicationcredential", "auth": {"auth_url": ...}}'


class StoredCredential:
    """A credential in Heat's format, held only in memory. No error quotes any part of it."""

    def __init__(self, payload: str, hop: Hop) -> None:
        """Read a secret's payload. Raises `Refused` if it is no credential."""
        self._id, self._insecure = hop.credential_secret_id, hop.insecure
        given: Any = None
        with suppress(ValueError, RecursionError):
            given = json.loads(payload.removeprefix("\ufeff"))
        auth = given.get("auth") if isinstance(given, dict) else None
        if not (isinstance(auth, dict) and isinstance(auth.get("auth_url"), str)):
            raise Refused(f"the secret {self._id} is no credential; expected JSON like {_EXAMPLE}")
        if given.get("auth_type") not in _AUTH_TYPES:
            raise Refused(
                f"the auth_type in the secret {self._id} must be one of {', '.join(_AUTH_TYPES)}"
            )
        self._auth_type, self._auth = given["auth_type"], auth
        self.auth_url: str = auth["auth_url"]
        # The HTTP client reads certificates only from a file. It goes when this object does.
        self._ca_file = None
        if hop.ca_cert and not hop.insecure:
            self._ca_file = NamedTemporaryFile("w", suffix=".pem", errors="replace")  # noqa: SIM115
            self._ca_file.write(hop.ca_cert)
            self._ca_file.flush()

    def settings(self, region: str, warnings: list[Problem]) -> Any:
        """Return the SDK's `CloudRegion`, with nothing of the operator's own configuration."""
        from openstack.config.loader import OpenStackConfig

        try:
            empty = OpenStackConfig(
                app_name="stackview", load_yaml_config=False, load_envvars=False
            )
            return empty.get_one(
                auth_type=self._auth_type,
                auth=dict(self._auth),
                region_name=region,
                verify=not self._insecure,
                cacert=self._ca_file.name if self._ca_file else None,
            )
        except Exception:
            raise Refused(
                f"the 'auth' in the secret {self._id} does not suit {self._auth_type}"
            ) from None
