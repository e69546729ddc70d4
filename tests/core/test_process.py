import subprocess
import sys

from tests.crawling import tree_site

SCRIPT = """
import asyncio.sslproto, ctypes, gc, resource, ssl, sys

def state():
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)
    return asyncio.sslproto.SSLProtocol.max_size, ssl.SSLContext, limit, gc.get_threshold()

looked_up = []
sys.addaudithook(lambda event, args: event == "ctypes.dlsym" and looked_up.append(args[1]))
resource.setrlimit(resource.RLIMIT_NOFILE, (256, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
before = state()

from scenthound import Collection
with Collection.create(sys.argv[1], [sys.argv[2]], delay=0, processes=0) as birds:
    birds.crawl()
    assert len(list(birds.pages())) == 3
assert state() == before and "malloc_trim" not in looked_up

from scenthound.core import process
process.tune()
assert state()[0] < before[0] and state()[2][0] > 256
"""


def test_only_the_command_line_tunes_its_process(serve, tmp_path):
    subprocess.run([sys.executable, "-c", SCRIPT, tmp_path / "birds", serve(tree_site(3)).url()], check=True)
