annotate_sources =
