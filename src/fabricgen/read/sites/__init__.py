"""Groups the files of a repository into sites. `grouping` is the way in."""
