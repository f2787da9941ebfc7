"""Sources of raw samples, and the search for pings in them."""
