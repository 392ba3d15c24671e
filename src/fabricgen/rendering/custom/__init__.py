"""A site's own templates: `render --templates DIR`."""
