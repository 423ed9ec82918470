"""The runner: carries out plans, with clean-up, rollback and recovery.

Start reading at `Launcher.apply`. It starts an `Operation`, a thread that gives a `Run` to
`apply.apply`. That creates and updates resources with a `Converger`, and then deletes the obsolete
ones.
"""
