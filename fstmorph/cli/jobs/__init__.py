"""Commands on input of any size.

A job cuts its input into pieces of whole sentences, and answers each piece on its own. So the same code runs in this
process, in local workers or on a cluster, and memory doesn't grow with the input.
"""
