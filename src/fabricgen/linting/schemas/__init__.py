"""A site's own policies: JSON Schemas that every switch tree must meet."""
