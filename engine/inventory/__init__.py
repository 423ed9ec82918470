"""What a real cloud's project holds, who owns each object, and who uses it."""
