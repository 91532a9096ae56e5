"""The version of this package, which setuptools reads too."""

__version__ = "0.3.0"
