"""Palettes and stylesheets. No colour is named anywhere else."""
