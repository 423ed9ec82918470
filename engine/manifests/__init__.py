"""Task manifests: their language, their preview and their runner.

From the bottom up: `language` parses and renders tasks, `tables` reads and writes spreadsheets,
`modules` does the work of each kind of task, `preview` and `runner` walk a whole manifest, and
`service` offers the use cases.
"""
