"""Web addresses, sites, and what servers ask of their clients."""
