"""What Alembic runs: the revisions, on the connection that it is handed."""

from alembic import context

from scenthound.core.storage.schema import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,  # SQLite alters a table by copying it
)
context.run_migrations()
