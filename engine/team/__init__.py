"""Operations that outlive their starter. Temporal gives each to a worker, which runs it as ever."""
