"""Operations that outlive the process that starts them: Temporal gives each to a worker."""
