"""Pages and chunks as Parquet files."""
