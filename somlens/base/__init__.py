"""What every layer shares: errors, declared settings, progress, and work in blocks."""
