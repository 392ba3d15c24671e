"""NVUE, the configuration of Cumulus Linux: its tree, schema, dialects, forms and meaning."""
