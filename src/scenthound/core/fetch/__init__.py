"""The HTTP client, with its connections, cookies, proxies, TLS and private-address guard."""

from scenthound.core.fetch.agent import agent_string
from scenthound.core.fetch.client import MAX_BODY_BYTES, TIMEOUT_S, Client

__all__ = ["MAX_BODY_BYTES", "TIMEOUT_S", "Client", "agent_string"]
