"""Every repo's notes as one web page."""
