"""Whether pydantic reads the docstrings of models' fields, which only help and schemas show.

It parses each class's source for them, which is a twelfth of a short command.
"""

wanted = True
"""It counts as a model is defined, so a process that turns it off does so before any import."""
