"""What a store says about its crawls, for people and for monitors."""
