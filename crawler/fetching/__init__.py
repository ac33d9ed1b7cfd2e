"""Moving bytes: names to addresses, requests to responses."""
