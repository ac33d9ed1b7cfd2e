"""Opening and copying whole stores. Opening may upgrade one, so this lies above analysis and training."""
