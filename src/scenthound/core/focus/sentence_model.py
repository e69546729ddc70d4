"""Sentence embeddings from an ONNX model, for the `embed` extra."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np

from scenthound.core.focus.terms import Floats
from scenthound.errors import ScenthoundError, require_extra

MAX_TOKENS = 128
_BATCH = 32
# Where models keep their weights. The 8-bit ones are several times quicker on a processor.
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model_quint8_avx2.onnx", "onnx/model.onnx", "model.onnx")
_TOKENIZER = "tokenizer.json"


class SentenceModel:
    def __init__(self, weights: Path, tokenizer: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # the pool has a process for each core already
        self._session = onnxruntime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
        editable = Tokenizer.from_file(tokenizer)
        editable.truncation, editable.padding = Truncation(MAX_TOKENS), None
        self._tokenizer = editable.compile()

    def embed(self, texts: Sequence[str]) -> Floats:
        """Return a row of length 1 for each text: the mean of its tokens."""
        return np.vstack([self._batch(texts[at : at + _BATCH]) for at in range(0, len(texts), _BATCH)])

    def _batch(self, texts: Sequence[str]) -> Floats:
        encoded = [self._tokenizer.encode(text).ids for text in texts]
        mask = np.arange(max(map(len, encoded))) < np.array([len(ids) for ids in encoded])[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(encoded)
        offered = {"input_ids": ids, "attention_mask": mask.astype(np.int64), "token_type_ids": 0 * ids}
        tokens = self._session.run(
            None, {each.name: offered[each.name] for each in self._session.get_inputs()}
        )
        sums = (tokens[0] * mask[:, :, None]).sum(axis=1)
        rows: Floats = sums / np.linalg.norm(sums, axis=1, keepdims=True).clip(min=1e-9)
        return rows


@lru_cache(maxsize=1)
def load(name: str) -> SentenceModel:
    """Return the model in a folder, or of this name on the Hugging Face hub."""
    for module in ("onnxruntime", "tokenizers", "huggingface_hub"):
        require_extra("embed", module, needed_for="--embed")
    try:
        model = SentenceModel(*_files(name))
        model.embed(["a test"])
    except Exception as error:  # noqa: BLE001  ONNX Runtime and the tokenizer raise plain exceptions
        cause = str(error).strip().partition("\n")[0][:200].rstrip(".")
        raise ScenthoundError(
            f"The sentence model {name} cannot be loaded: {cause}. Give a hub name such as "
            f"Xenova/all-MiniLM-L6-v2, or a folder with model.onnx and {_TOKENIZER}."
        ) from None
    return model


def _files(name: str) -> tuple[Path, Path]:
    folder = Path(name).expanduser()
    if folder.is_dir() or folder.is_absolute():
        weights = next((folder / each for each in _WEIGHTS if (folder / each).is_file()), None)
    else:
        weights = _cached(name) or next(filter(None, (_downloaded(name, each) for each in _WEIGHTS)), None)
    if weights is None:
        raise FileNotFoundError("it has no ONNX weights")
    home = weights.parent.parent if weights.parent.name == "onnx" else weights.parent
    return weights, home / _TOKENIZER


def _cached(name: str) -> Path | None:
    """Return weights that were downloaded before, so that a crawl's processes start without a request."""
    from huggingface_hub import try_to_load_from_cache

    paths = [try_to_load_from_cache(name, file) for file in (_TOKENIZER, *_WEIGHTS)]
    found = [Path(path) for path in paths[1:] if isinstance(path, str)]
    return found[0] if found and isinstance(paths[0], str) else None


def _downloaded(name: str, weights: str) -> Path | None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError

    hf_hub_download(name, _TOKENIZER)
    try:
        return Path(hf_hub_download(name, weights))
    except EntryNotFoundError:
        return None
