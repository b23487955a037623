"""The as-of, sets and fields of a publication: as given, or as the input files choose them."""
