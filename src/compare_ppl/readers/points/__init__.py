"""Points: the concrete things that many reviews say, such as "one side stopped working"."""
