"""Where hit counts come from, other than the store's own index."""
