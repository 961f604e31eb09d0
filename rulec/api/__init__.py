"""The classes behind the public API."""
