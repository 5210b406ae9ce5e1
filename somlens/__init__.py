"""Self-organizing maps with Kamimura's information loss."""

__version__ = "0.1.0"
