import random

import pytest

from tests.crawling import page

BIRDS = "Birds build a nest, lay eggs, moult their feathers and migrate. " * 3
TRAINS = "Locomotives haul wagons along the railway between stations. " * 3


@pytest.fixture
def aviary(serve):
    """120 pages. A third are on birds, and link mostly to each other; `/hub` lists twelve of them."""
    draw = random.Random(1)
    birds, trains = [f"/birds/{n}" for n in range(40)], [f"/trains/{n}" for n in range(78)]

    def links(own, others):
        chosen = [*draw.sample(own, 3), *draw.sample(others, 2)]
        return [(path, "a bird" if path in birds else "a train") for path in draw.sample(chosen, 5)]

    routes = {path: page(path, *links(birds, trains), says=BIRDS) for path in birds}
    routes |= {path: page(path, *links(trains, trains), says=TRAINS) for path in trains}
    routes["/hub"] = page("hub", *birds[:12])
    routes["/"] = page("home", "/hub", *trains[:4], birds[20])
    return serve(routes, forbids_sitemap=True)


@pytest.fixture
def crawled(aviary, collect):
    collection = collect(aviary.url(), topic="birds, nest, eggs, feathers")
    collection.crawl()
    aviary.log.clear()
    return collection


@pytest.fixture
def labels(aviary, tmp_path):
    rows = [f"{aviary.url(path)},{'yes' if 'birds' in path else 'no'}" for path in aviary.routes]
    (file := tmp_path / "labels.csv").write_text("\n".join(["url,label", *rows]))
    return file
