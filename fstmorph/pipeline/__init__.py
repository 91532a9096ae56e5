"""The `Model` that users hold, and its folder.

`storage.py` reads and writes a folder's files, `packing.py` turns them into objects, `assembly.py` puts those
together, and `model.py` has the methods that users call.
"""
