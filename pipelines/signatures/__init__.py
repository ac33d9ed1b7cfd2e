"""What is stored of each page so that it can be searched at once."""
