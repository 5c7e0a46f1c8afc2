"""Reading stored documents again: on the workers, or as a shadow that publishes nothing."""
