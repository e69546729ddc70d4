from tests.core.storage.warc.conftest import bucket, s3_options

__all__ = ["bucket", "s3_options"]
