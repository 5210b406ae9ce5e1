"""Panels as PNG, TIFF, SVG and PDF. The only importer of matplotlib."""
