"""Carries out plans: steps, clean-up, rollback and recovery."""
