import pytest

from scenthound.core import dom
from scenthound.plugins.people.lexicon import Lexicon
from scenthound.plugins.people.profile import read_profile


@pytest.fixture(scope="session")
def lexicon():
    return Lexicon.load()


@pytest.fixture(scope="session")
def read(lexicon):
    return lambda markup, url="https://example.edu/~owner/": read_profile(dom.parse(markup), url, lexicon)


@pytest.fixture(scope="session")
def home_page():
    def write(body, name="Maya Okoro", post="Associate Professor, University of Leeds"):
        return f"<title>{name}</title><h1>{name}</h1><p>{post}</p><h2>About</h2><p>{body}</p>"

    return write
