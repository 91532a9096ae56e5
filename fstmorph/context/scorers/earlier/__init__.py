"""Runs the CRF of a model that was saved in formats 1 to 3, and gives the answers that it gave then.

Its weights fit another network than today's, and its forms are weighed by a reranker, so it can't be converted. Nothing
here trains, and nothing but `pipeline/assembly.py` imports it. It runs on the CPU, whatever device is asked for.
"""
