"""The same worker on more machines. They share only the database and the archive."""
