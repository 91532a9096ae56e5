"""The regular expressions of xfst, foma and hfst.

`scanner` cuts the text into tokens, syntax.lark parses them into a tree, and `evaluation` turns the tree into
a network, with the help of `rules` for replace rules and restrictions.
"""
