"""The web app of `shiwake serve`."""
