"""How a site's files of rules are recognised: by their path, or by their media type."""

ROBOTS = "/robots.txt"
TDMREP = "/.well-known/tdmrep.json"
RULES_PATHS = (ROBOTS, TDMREP)
RSL_TYPE = "application/rsl+xml"
