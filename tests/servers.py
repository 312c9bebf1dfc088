"""The tests run on the same real servers as the drill."""

from drill.servers import Minio, Postgres, serving

__all__ = ["Minio", "Postgres", "serving"]
