"""The routes of the review page, a module for each screen."""
