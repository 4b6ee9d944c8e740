"""Append-only stores: findings and outcomes."""
