import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic import command
from sqlalchemy import create_engine, inspect, select

from scenthound.core.frontier import leases
from scenthound.core.storage import identity, migrations, schema, tables
from scenthound.core.storage.database import Database, Unreachable, without_password
from scenthound.core.storage.schema import counters
from scenthound.errors import ScenthoundError

NEXT_REVISION = """
import sqlalchemy as sa
from alembic import op
revision, down_revision = "next", "{}"
def upgrade():
    op.add_column("hosts", sa.Column("colour", sa.Text))
    {}
"""


def bare(location):
    """An engine that knows nothing of scenthound."""
    address = location.replace(":", "+psycopg:", 1) if isinstance(location, str) else f"sqlite:///{location}"
    return create_engine(address)


def shape(db):
    seen = inspect(db)
    return {
        table: (
            {column["name"]: column | {"type": str(column["type"])} for column in seen.get_columns(table)},
            seen.get_pk_constraint(table)["constrained_columns"],
            [
                (each["name"], each["column_names"], list(map(str, each["dialect_options"].values())))
                for each in seen.get_indexes(table)
            ],
        )
        for table in seen.get_table_names()
        if table != "alembic_version"
    }


def test_the_revisions_lead_to_the_declared_schema(location):
    with bare(location).begin() as db:
        tables.create(db, tables.declared())
        declared = shape(db)
        for table in tables.declared():
            table.drop(db)

        command.upgrade(migrations.configuration(db), "head")
        tables.create(db, tables.declared())

        assert shape(db) == declared
        assert migrations.revision_of(db) == schema.REVISION


@pytest.fixture
def release_next(tmp_path, monkeypatch):
    def release(last_step="pass"):
        scripts = shutil.copytree(migrations.SCRIPTS, tmp_path / "migrations")
        (scripts / "versions/next.py").write_text(NEXT_REVISION.format(schema.REVISION, last_step))
        monkeypatch.setattr(migrations, "SCRIPTS", scripts)
        monkeypatch.setattr(schema, "REVISION", "next")

    return release


def test_an_older_format_is_migrated_on_opening(database, location, release_next):
    with database.read() as db:
        before = identity.read(db)
    release_next()

    with closing(Database(location)) as upgraded, upgraded.read() as db:
        assert db.exec_driver_sql("SELECT colour FROM hosts").all() == []
        assert (migrations.revision_of(db), identity.read(db)) == ("next", before)


def test_a_migration_that_fails_changes_nothing(database, location, release_next):
    with database.read() as db:
        before = shape(db), migrations.revision_of(db)
    release_next("1 / 0")

    with pytest.raises(ZeroDivisionError):
        Database(location)

    with database.read() as db:
        assert (shape(db), migrations.revision_of(db)) == before


def test_a_newer_format_is_refused(database, location):
    with database.write() as db:
        db.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")

    with pytest.raises(ScenthoundError, match=r"format 9999.*upgrade scenthound"):
        Database(location)


def test_another_programs_database_is_left_alone(location):
    with bare(location).begin() as db:
        db.exec_driver_sql("CREATE TABLE invoices (total INTEGER)")

    with pytest.raises(ScenthoundError, match="another program"):
        Database(location)

    assert inspect(bare(location)).get_table_names() == ["invoices"]


def test_writers_lock_writers_from_the_first_opening_on(location):
    def count_up(_):
        with closing(Database(location)) as database:
            for _ in range(10):
                with database.write() as db:
                    seen = db.scalar(select(counters.c.value)) or 0
                    db.execute(counters.delete())
                    db.execute(counters.insert().values(name="n", reason="", value=seen + 1))
            return seen + 1

    with ThreadPoolExecutor(4) as threads:
        assert max(threads.map(count_up, range(4))) == 40


def test_a_frozen_writer_loses_its_turn_and_stops_no_heartbeat(postgres):
    with closing(Database(postgres)) as frozen, closing(Database(postgres)) as other:
        worker = other.persist(lambda db: leases.join(db, "other", None, 60))
        other.evict_after_s = 1
        with pytest.raises(Unreachable), frozen.write() as held:
            held.execute(counters.insert().values(name="frozen", reason=""))
            assert other.persist(lambda db: leases.renew(db, worker, 60), locks=False)
            assert held.scalar(select(counters.c.name)) == "frozen"  # the heartbeat did not have to evict it
            began = time.monotonic()
            with other.write() as db:
                assert db.execute(select(counters)).all() == []
            assert time.monotonic() - began > 1


def test_a_worker_frozen_in_its_heartbeat_holds_no_lock(postgres):
    with closing(Database(postgres)) as database:
        worker = database.persist(lambda db: leases.join(db, "frozen", None, 60))
        with database.write(locks=False) as frozen:
            leases.renew(frozen, worker, 0)
            with database.write() as db:
                db.exec_driver_sql("SET LOCAL lock_timeout = '1s'")
                leases.reap(db, 0)
                assert db.execute(select(schema.workers)).all() == []


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://me:s3cret@db.example/birds",
        "postgresql://me:s3cret%40x@db.example/birds",
        "postgresql://me@db.example/birds?password=s3cret&sslpassword=s3cret",
    ],
)
def test_an_address_is_written_down_without_its_password(address):
    assert without_password(address) == "postgresql://me@db.example/birds"


@pytest.mark.parametrize(
    "address", ["mysql://me:s3cret@db/birds", "postgresql://me:a@s3cret@db/x", "s3cret", ""]
)
def test_a_bad_address_is_refused_without_being_repeated(address):
    with pytest.raises(ScenthoundError, match="must look like") as refusal:
        without_password(address)
    assert "s3cret" not in str(refusal.value)
