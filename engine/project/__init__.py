"""Questions about a whole project: who owns an object, who uses it, and what has drifted."""
