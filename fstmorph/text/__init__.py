"""Tags, words, sentences and tokens, and the file formats that hold them."""
