from cca_embed.reading.table_records import *  # noqa: F403
