"""Makes a Site from the files that an existing fabric has."""
