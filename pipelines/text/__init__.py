"""Text analysis: decoding, extraction of text and links, tokenizing and term weights."""
