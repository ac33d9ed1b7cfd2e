"""Where every origin keeps its files of rules."""

ROBOTS = "/robots.txt"
TDMREP = "/.well-known/tdmrep.json"
RULES_PATHS = (ROBOTS, TDMREP)
