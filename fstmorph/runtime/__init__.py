"""What has no linguistics in it: errors, limits, files, caches and compiled inner loops."""
