"""What a project holds, who owns each object, and who uses it."""
