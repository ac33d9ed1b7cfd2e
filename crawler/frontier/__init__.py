"""The durable queue of URLs: which are admitted, and which is fetched next."""
