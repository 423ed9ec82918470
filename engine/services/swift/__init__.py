"""Swift, the object storage service."""
