"""Densities: the estimators (1.3) and (1.4), their theory and the automatic density."""
