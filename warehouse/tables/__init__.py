"""A market folder's files as typed and cleaned tables, ready for a build."""
