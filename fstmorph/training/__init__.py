"""From data or grammars to a model.

`compiling.py` is `fstmorph.compile`. `train.py` is `fstmorph.train`: it checks the request and picks one of the
recipes in `recipes.py`.
"""
