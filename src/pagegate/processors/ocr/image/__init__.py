"""From pixels to strips of text and the artwork around them. Nothing here knows a letter."""
