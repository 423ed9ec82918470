"""Plain values that all other packages share: template values, schemas, plans and errors."""
