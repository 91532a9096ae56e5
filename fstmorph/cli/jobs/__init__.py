"""Commands on input of any size.

A job cuts its input into pieces of whole sentences, and answers each piece independently. So the same code runs in this
process, in local workers or on a cluster, and memory doesn't grow with the input.

`job` has the base class, and `feed` reads the input. `stream` takes a job from one input to one output, and `folder`
does that for each of many files. `running` chooses between this process, `workers` and a `cluster`.
"""
