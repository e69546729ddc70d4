"""The trained classifier that guides the crawl, if the user chose one."""

from sqlalchemy import Connection, select

from scenthound.core.storage.schema import classifiers, labels, pages


def chosen(db: Connection) -> bytes | None:
    arrays: bytes | None = db.scalar(select(classifiers.c.arrays))
    return arrays


def choose(db: Connection, name: str, arrays: bytes) -> None:
    db.execute(classifiers.delete())
    db.execute(classifiers.insert().values(name=name, arrays=arrays))
    db.execute(pages.update().values(is_classified=True))


def dismiss(db: Connection) -> None:
    """Give every page back to the built-in model."""
    db.execute(classifiers.delete())
    db.execute(pages.update().values(is_classified=False))


def samples_of_examples(db: Connection) -> dict[int, bytes]:
    return dict(db.execute(select(labels.c.id, labels.c.sample).where(labels.c.sample.is_not(None))).all())
