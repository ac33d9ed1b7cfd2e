"""The `shiwake` command line: its entry point, the base of its commands, and the terminal."""
