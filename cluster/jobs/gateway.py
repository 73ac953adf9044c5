"""Ray's Jobs API, over its REST interface.

Ray's own client has no timeouts, and lets `RAY_ADDRESS` overrule the address that it is given.
"""

import re
from collections.abc import Mapping
from typing import Any

from cluster.connection import REACH_SECONDS, require_reachable
from workers.pool import PoolError

ANSWER_SECONDS = 60
ENDED = ("STOPPED", "SUCCEEDED", "FAILED")


class Gateway:
    def __init__(self, address: str | None) -> None:
        if address is None or address == "local":
            raise PoolError("a job needs a standing cluster: give its address, such as --cluster http://HOST:8265")
        self.url = (address if "://" in address else _url_from_node(address)).rstrip("/")
        if not re.fullmatch(r"https?://([\w.-]+|\[[0-9a-fA-F:]+\])(:[0-9]{1,5})?(/[^?#\s]*)?", self.url):
            raise PoolError("a cluster's URL is http://HOST:PORT, with no password or query; Ray reads its own token")

    def submit(self, name: str, entrypoint: str, metadata: Mapping[str, str]) -> None:
        if self._call("POST", "", {"submission_id": name, "entrypoint": entrypoint, "metadata": metadata}) is None:
            raise PoolError(f"{self.url} does not take Ray jobs; its port is usually 8265")

    def details(self, name: str) -> Mapping[str, Any] | None:
        """With its `status`, `message` and `metadata`; or None if the cluster does not know it."""
        found: Mapping[str, Any] | None = self._call("GET", name)
        return found

    def submissions(self) -> list[Mapping[str, Any]]:
        if not isinstance(found := self._call("GET", ""), list):
            raise PoolError(f"{self.url} does not take Ray jobs; its port is usually 8265")
        return found

    def last_words(self, name: str) -> str:
        return "".join((self._call("GET", f"{name}/logs") or {}).get("logs", "").strip().splitlines()[-1:])

    def _call(self, method: str, path: str, body: Mapping[str, Any] | None = None) -> Any:
        import requests
        from ray._private.authentication.http_token_authentication import get_auth_headers_if_auth_enabled
        from ray.exceptions import AuthenticationError

        refusal = PoolError(f"the Ray at {self.url} needs its token: set RAY_AUTH_MODE=token and RAY_AUTH_TOKEN")
        try:
            headers, patience = get_auth_headers_if_auth_enabled({}), (REACH_SECONDS, ANSWER_SECONDS)
            answer = requests.request(
                method, f"{self.url}/api/jobs/{path}", json=body, headers=headers, timeout=patience
            )
            if answer.status_code in (401, 403):
                raise refusal
            if not answer.ok and answer.status_code != 404:
                cause = "".join(answer.text.strip().splitlines()[-1:])
                raise PoolError(f"the Ray at {self.url} refuses, with status {answer.status_code}: {cause:.200}")
            return answer.json() if answer.ok else None
        except AuthenticationError:
            raise refusal from None
        except requests.RequestException as error:
            raise PoolError(f"no Ray Jobs API answers at {self.url} ({type(error).__name__})") from None


def _url_from_node(address: str) -> str:
    """For `auto` or `HOST:6379`, the head says where it takes jobs."""
    require_reachable(address)
    from ray.exceptions import RayError

    try:
        from ray.dashboard.utils import ray_address_to_api_server_url

        return ray_address_to_api_server_url(address)
    except (ImportError, ValueError, ConnectionError, RuntimeError, RayError) as error:
        raise PoolError(f"cannot find the Jobs API of the Ray at {address}; give http://HOST:8265. {error}") from None
