"""What several test files share: toy languages, random inputs, and the other tools that we compare with."""
