import json

import numpy as np
import onnx
import pytest

from scenthound import ScenthoundError
from tests.crawling import page

MEANINGS = {"[UNK]": (0, 0.01), "birds": (1, 0), "tern": (0.9, 0.1), "wagon": (0, 1)}


@pytest.fixture
def sentence_model(tmp_path):
    """A real ONNX model, which only looks each word up."""
    make, kinds = onnx.helper, onnx.TensorProto
    graph = make.make_graph(
        [make.make_node("Gather", ["table", "input_ids"], ["tokens"])],
        "look-up",
        [make.make_tensor_value_info("input_ids", kinds.INT64, ["texts", "words"])],
        [make.make_tensor_value_info("tokens", kinds.FLOAT, ["texts", "words", 2])],
        [onnx.numpy_helper.from_array(np.array(list(MEANINGS.values()), np.float32), "table")],
    )
    (folder := tmp_path / "model").mkdir()
    model = make.make_model(graph, ir_version=8, opset_imports=[make.make_opsetid("", 13)])
    onnx.save(model, folder / "model.onnx")
    vocabulary = {word: number for number, word in enumerate(MEANINGS)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return folder


def test_a_link_is_followed_for_what_its_name_means(serve, collect, sentence_model):
    links = [(f"/{n}", "tern" if n == 7 else "wagon") for n in range(10)]
    site = serve({path: page(path) for path, _ in links} | {"/": page("home", *links)})

    collect(site.url(), topic="birds", embed=str(sentence_model)).crawl(max_pages=2)

    assert "/7" in site.requested


@pytest.mark.parametrize("damaged", ["model.onnx", "tokenizer.json"])
def test_a_model_that_cannot_be_loaded_is_named_before_any_request(damaged, serve, collect, sentence_model):
    site = serve()
    (sentence_model / damaged).write_text("not that")

    with pytest.raises(ScenthoundError, match=r"sentence model .* cannot be loaded"):
        collect(site.url(), topic="birds", embed=str(sentence_model)).crawl()
    assert site.log == []
