"""Operations that outlive the process that starts them: Temporal gives each to a worker.

`dispatch` saves the plan in the state, which makes its stack busy, and gives Temporal only the
job's id. A `worker` then plans what is left, judges the fit again, and runs it. The timeout does
not run while the job is queued.

If the worker dies, its lease runs out and Temporal misses its heartbeat. Another worker then goes
on with the same operation or its rollback (`takeover`). If Temporal loses its data, the workers
give it the queued jobs again. A job that has no worker is cancelled, and rolled back, by the
process that asks for that (`cancelling`).
"""
