"""What Heat checks and infers of every type, whether or not it is implemented here."""
