"""A program as the runtime reads it: records and tables, at no address and for no host as yet."""
