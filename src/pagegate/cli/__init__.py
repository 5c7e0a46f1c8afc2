"""The command line: a module for each command. Each imports its machinery only when it runs."""
