"""Telling which kind of table a file holds, before it is read as one."""
