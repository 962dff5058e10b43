"""Drawing the open ends of planned links, by laws whose numbers are all written."""
