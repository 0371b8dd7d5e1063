"""Support for DTensor. It is imported at the first call that has a DTensor."""
