"""Working the quarantine: the desk that the commands and the web page share, and that page."""
