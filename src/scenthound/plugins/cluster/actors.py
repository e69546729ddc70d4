"""Workers as Ray actors. Ray places and restarts them, and no page or link passes through it."""

import logging
import os
import socket
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

from scenthound.core import process
from scenthound.core.storage.database import Unreachable
from scenthound.errors import ScenthoundError
from scenthound.plugins.cluster.member import ClusterMember
from scenthound.settings import Settings

LOCAL = "local"
PLACEMENT_S = 60.0  # for Ray to place the workers; those that come later join the run as they come
_CONNECT_S = 10.0
_OBJECT_STORE_BYTES = 80 << 20  # about the least that Ray takes
_LOCAL_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # or Ray finds its address by the route to a public server
    "RAY_worker_niceness": "0",  # a worker that is starved of the processor loses its leases
    "RAY_raylet_start_wait_time_s": "120",
}

_log = logging.getLogger(__name__)


class Actors:
    def __init__(self, count: int | None, arguments: Mapping[str, object]) -> None:
        """`arguments` are those of `ClusterMember`. With no count, each node that has CPUs gets one."""
        import ray

        nodes = sum(node["Alive"] and "CPU" in node["Resources"] for node in ray.nodes())  # type: ignore[no-untyped-call]
        # A restarted actor has lost its memory, which costs nothing: it joins the run as a new worker.
        kind: Any = ray.remote(num_cpus=1, max_restarts=-1, max_task_retries=-1, scheduling_strategy="SPREAD")
        actor = kind(_Actor)
        self._actors = [actor.remote(**arguments) for _ in range(count or max(nodes, 1))]
        self._working: list[Any] = []

    def check(self, settings: Settings) -> None:
        """Raise the error of any worker that cannot work with these settings."""
        import ray

        checks = [actor.check.remote(settings) for actor in self._actors]
        ready, late = ray.wait(checks, num_returns=len(checks), timeout=PLACEMENT_S)
        if not ready:
            raise ScenthoundError(
                f"Ray placed no worker in {PLACEMENT_S:.0f} s. Each needs one free CPU: see `ray status`."
            )
        _collect(ready)
        if late:
            _log.warning(
                "Ray has room for %d of %d workers. The rest join when it has.", len(ready), len(checks)
            )

    def start(self) -> None:
        # One that is restarted during an outage of the database tries again.
        self._working = [
            actor.work.options(retry_exceptions=[Unreachable]).remote() for actor in self._actors
        ]

    def raise_failure(self) -> None:
        import ray

        if self._working:
            ended, self._working = ray.wait(self._working, num_returns=len(self._working), timeout=0)
            _collect(ended)

    def kill(self) -> None:
        import ray

        for actor in self._actors:
            ray.kill(actor)


class _Actor(ClusterMember):
    """Ray adds methods to the class that it is given."""

    def __init__(self, **arguments: Any) -> None:
        process.tune()
        super().__init__(**arguments)


def _collect(results: list[Any]) -> None:
    import ray
    from ray.exceptions import RayActorError, RayTaskError

    try:
        ray.get(results)
    except RayTaskError as error:
        if isinstance(error.cause, ScenthoundError):
            raise error.cause from None
        raise
    except RayActorError as error:
        raise ScenthoundError(
            f"Ray could not start a worker: {str(error).strip().splitlines()[-1]}. "
            'Install the same release of "scenthound[cluster]" on every node.'
        ) from None


@contextmanager
def on_ray(
    cluster: str, count: int | None, settings: Settings, arguments: Mapping[str, object]
) -> Iterator[Actors]:
    """Yield actors on a cluster, or on a Ray of our own. A program that is connected to Ray keeps its own."""
    with ExitStack() as stack:
        with confined() if cluster == LOCAL else ExitStack():
            import ray

            if not ray.is_initialized():
                stack.callback(ray.shutdown)
                _connect(cluster, count or 1)
        actors = Actors(count, arguments)
        stack.callback(actors.kill)
        actors.check(settings)
        yield actors


@contextmanager
def confined() -> Iterator[None]:
    """Make a Ray that starts in this block listen on loopback, and contact nothing else."""
    with patch.dict(os.environ, _LOCAL_SETTINGS):
        from ray._private.node import Node

        # Even with the dashboard and usage statistics off, Ray starts their process, which asks the
        # metadata services of three clouds where it runs. No setting prevents that, so pyproject.toml
        # holds Ray to the release on which tests/cluster/test_ray_patch.py has passed.
        with patch.object(Node, "start_api_server"):
            yield


def _connect(cluster: str, count: int) -> None:
    import ray

    quiet: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
    if cluster == LOCAL:
        ray.init(
            LOCAL, num_cpus=count, object_store_memory=_OBJECT_STORE_BYTES, include_dashboard=False, **quiet
        )
        return
    try:
        if cluster != "auto":  # Ray itself keeps trying for many minutes
            head = urlsplit(cluster if "://" in cluster else f"//{cluster}")
            if not (head.hostname and head.port):
                raise ValueError("it is not local, auto or HOST:PORT")
            socket.create_connection((head.hostname, head.port), _CONNECT_S).close()
        ray.init(cluster, **quiet)
    except (OSError, ValueError, RuntimeError, ray.exceptions.RayError) as error:
        raise ScenthoundError(
            f"Cannot join the Ray cluster at {cluster}: {error}. "
            "Give the address that `ray start --head` printed, and run this on one of its nodes."
        ) from None
