"""Working the quarantine: the backends that the commands and the web page share, and that page."""
