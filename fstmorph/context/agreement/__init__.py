"""Which words of a sentence agree, as learned from a treebank's dependency trees."""

from fstmorph.context.agreement.links import Agreement

__all__ = ["Agreement"]
