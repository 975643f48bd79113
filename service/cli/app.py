"""The `candy` application. A module of this package adds a command with `@app.command`."""

from importlib.metadata import version

from cyclopts import App, Parameter

app = App(
    name="candy",
    help="Plan a retail expansion: where to open, what it gains, and what to order.",
    version=lambda: version("candy-engine"),
    default_parameter=Parameter(negative=(), show_default=False),
    result_action="return_value",
)
