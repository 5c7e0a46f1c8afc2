"""`pagegate serve`: upload, status, results and withdrawal over HTTP. See docs/http.md."""
