"""The regular expressions of xfst, foma and hfst."""
