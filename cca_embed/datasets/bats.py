from cca_embed.datasets.downloads import BATS_GROUPS, bats_files  # noqa: F401
