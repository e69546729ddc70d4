"""Shorthands for declaring columns that behave the same on SQLite and PostgreSQL."""

from typing import Any

from sqlalchemy import BigInteger, Column, Index, Integer, text
from sqlalchemy.types import TypeEngine

_ID = BigInteger().with_variant(Integer, "sqlite")  # only INTEGER is SQLite's own row id
_Type = type[TypeEngine[Any]] | TypeEngine[Any]


def key(name: str, kind: _Type = _ID) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def serial(name: str) -> Column[Any]:
    return Column(name, _ID, primary_key=True, autoincrement=True)


def required(name: str, kind: _Type, default: str | None = None) -> Column[Any]:
    return Column(name, kind, nullable=False, server_default=None if default is None else text(default))


def counter(name: str) -> Column[Any]:
    return required(name, BigInteger, "0")


def partial_index(name: str, present: str, *columns: Any) -> Index:
    """Return an index of the rows whose column `present` is not NULL."""
    where = text(f"{present} IS NOT NULL")
    return Index(name, *columns, sqlite_where=where, postgresql_where=where)
