"""Everything that talks to the web. The browser is imported from `fetch.browser` when it is wanted."""

from scenthound.fetch.agent import agent_string
from scenthound.fetch.client import MAX_BODY_BYTES, TIMEOUT_S, Client
from scenthound.fetch.credentials import Credentials
from scenthound.fetch.sign_in import Gate

__all__ = ["MAX_BODY_BYTES", "TIMEOUT_S", "Client", "Credentials", "Gate", "agent_string"]
