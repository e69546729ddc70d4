"""What routes are given: the collection, and parameters with their limits."""

import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from pydantic import BaseModel, ConfigDict, StringConstraints

from scenthound.collection import Collection
from scenthound.core.folder import Folder
from scenthound.core.urls import MAX_URL_CHARS
from scenthound.errors import NotFound
from scenthound.plugins.jobs.validation import vetted
from scenthound.settings import Settings
from scenthound.web.access import Access

MAX_LIMIT = 100  # items in one answer
MAX_OFFSET = 10**9
MAX_TEXT_CHARS = 2000

_NO_NULL = r"^[^\x00]*$"
Text = Annotated[str, StringConstraints(max_length=MAX_TEXT_CHARS, pattern=_NO_NULL)]
Address = Annotated[str, StringConstraints(max_length=MAX_URL_CHARS, pattern=_NO_NULL)]
Offset = Annotated[int, Query(ge=0, le=MAX_OFFSET, description="How many items to pass over.")]
Limit = Annotated[int, Query(ge=1, le=MAX_LIMIT, description="How many items to give.")]


class Given(BaseModel):
    """A request's body. A field that we do not know is refused, and never passed on."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class NoCollection(NotFound):
    code = "no-collection"


class Served:
    """The folder that the app serves, which may have no collection in it yet."""

    def __init__(self, path: Path, access: Access) -> None:
        self.access, self._folder = access, Folder(path.expanduser().resolve())
        self.name = self._folder.path.name
        self._collection: Collection | None = None
        self._turn = threading.RLock()
        if self.has_collection or access.read_only:
            self._collection = Collection(self._folder.path)
        else:
            self._folder.check_vacant()

    @property
    def has_collection(self) -> bool:
        return self._folder.is_collection

    @property
    def collection(self) -> Collection:
        with self._turn:
            if self._collection is None:
                if not self.has_collection:
                    raise NoCollection("There is no collection yet. Make one with POST /api/v1/collection.")
                self._collection = Collection(self._folder.path)
            return self._collection

    def discreet(self, message: str) -> str:
        """A message that does not tell where on the server the folder lies."""
        return message.replace(str(self._folder.path), self.name) if self.name else message

    def create(self, given: Mapping[str, Any]) -> Collection:
        settings = vetted(given, Settings(), allow_private=self.access.allow_private)
        with self._turn:
            self._collection = Collection.create(self._folder.path, **settings)
            return self._collection


async def _served(request: Request) -> Served:
    served: Served = request.app.state.served
    return served


App = Annotated[Served, Depends(_served)]


async def _collection(served: App) -> Collection:
    return served.collection


Opened = Annotated[Collection, Depends(_collection)]
