"""`confined` patches a private method of Ray's. Run this before pyproject.toml admits a newer Ray."""

import subprocess
import sys

SCRIPT = """
import inspect
from unittest.mock import Mock
from scenthound.plugins.cluster.actors import confined

with confined():
    from ray._private import node
    assert isinstance(node.Node.start_api_server, Mock)

launch = "services.start_api_server("
assert inspect.getsource(node).count(launch) == 1
assert launch in inspect.getsource(node.Node.start_api_server)
assert "self.start_api_server(" in inspect.getsource(node.Node.start_head_processes)
"""


def test_the_patched_method_is_the_only_way_in_which_a_ray_node_starts_its_dashboard():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
