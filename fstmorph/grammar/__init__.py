"""Compiling grammar files to a transducer.

`project` says what to compile, and `process` starts a `worker` for it and watches that. Only those two do their work
in the user's process. In the worker, `build` hands each file to the reader for its kind (`lexc`, `script`, `regex`,
`twolc`, `table` or `machines`), and the readers make their networks with the operators in `calculus`.
"""
