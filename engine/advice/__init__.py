"""Advice on capacity: which guests to move, and which hosts to add. It changes nothing."""
