"""Which pages are wanted, according to a file."""

from collections import Counter
from collections.abc import Collection
from pathlib import Path

from scenthound.core.inputs.files import name_of, quoted
from scenthound.core.inputs.seeds import parse_seeds
from scenthound.core.inputs.tables import Row, read_table
from scenthound.errors import ScenthoundError

_COLUMNS = {
    "url": ("uri", "address", "link", "page"),
    "label": ("class", "category", "wanted", "relevant", "on topic"),
}
_YES = ("yes", "y", "true", "1", "1.0", "wanted", "relevant", "positive", "on topic")
_NO = ("no", "n", "false", "0", "0.0", "-1", "unwanted", "irrelevant", "negative", "off topic")
_MAX_SHOWN = 8


def read_labels(path: Path | str, wanted: Collection[str] = ()) -> dict[str, bool]:
    """Return each address, and whether it is wanted.

    A label says yes or no, unless `wanted` names the labels to take. A list without labels is all wanted.
    """
    rows = read_table(path, _COLUMNS)
    if not rows:
        raise ScenthoundError(f"{name_of(path)} holds no labels. Put an address and a label on each line.")
    used = Counter(_plain(row.cells["label"]) for row in rows)
    listed = ", ".join(quoted(label) for label, _ in used.most_common(_MAX_SHOWN))
    if absent := [label for label in wanted if _plain(label) not in used]:
        raise ScenthoundError(f"No page in {name_of(path)} is labelled {quoted(absent[0])}. It has {listed}.")
    if list(used) == [""] and "label" in rows[0].headed:
        raise ScenthoundError(f"The label column of {name_of(path)} is empty. Fill it in with yes or no.")
    if not wanted and list(used) != [""]:
        rows = [row for row in rows if row.cells["label"]]  # the others are not judged yet
        if any(label not in ("", *_YES, *_NO) for label in used):
            raise ScenthoundError(
                f"The labels in {name_of(path)} are not all yes or no: it has {listed}. "
                "Name the wanted ones with --wanted LABEL."
            )
    taken = set(map(_plain, wanted)) or {"", *_YES}
    labels: dict[str, bool] = {}
    for row in rows:  # a page may have several labels
        url = _address(row, path)
        labels[url] = labels.get(url, False) or _plain(row.cells["label"]) in taken
    return labels


def _plain(label: str) -> str:
    return label.strip().casefold()


def _address(row: Row, path: Path | str) -> str:
    try:
        return parse_seeds([row.cells["url"]])[0]
    except ScenthoundError:
        raise ScenthoundError(
            f"Line {row.line} of {name_of(path)} does not begin with a web address. "
            "Mend it, or give the file a header with the columns url and label."
        ) from None
