"""Reading the files that researchers hold as message records. Free of Django.

See docs/formats.md.
"""

from corpus.sources.options import column_options
from corpus.sources.posts import Columns, Post
from corpus.sources.reading import read
from corpus.sources.report import Report
from corpus.sources.screening import duplicate_key, is_automatic, is_public, is_retweet
from corpus.sources.shards import Shard, merge_reports, plan_shards, read_shard, spooled
from corpus.sources.tables import read_table

__all__ = [
    "Columns",
    "Post",
    "Report",
    "Shard",
    "column_options",
    "duplicate_key",
    "is_automatic",
    "is_public",
    "is_retweet",
    "merge_reports",
    "plan_shards",
    "read",
    "read_shard",
    "read_table",
    "spooled",
]
