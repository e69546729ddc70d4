"""Format 0002."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    _keep_link_hazards()


def _keep_link_hazards() -> None:
    op.add_column("urls", sa.Column("hazard", sa.Text, nullable=False, server_default=sa.text("''")))
