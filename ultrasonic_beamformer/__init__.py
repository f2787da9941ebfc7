"""Sound images, 3-D points and scans from pings."""
