"""The durable queue of URLs, and the gate that every request to a host passes."""
