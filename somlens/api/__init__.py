"""The functions that scripts call, as attributes of `somlens`."""
