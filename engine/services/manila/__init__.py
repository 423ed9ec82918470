"""Manila, the shared file system service."""
