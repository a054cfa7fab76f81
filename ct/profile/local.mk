profile_sources =
