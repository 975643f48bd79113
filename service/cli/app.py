"""The `candy` application, and its groups of commands."""

from importlib.metadata import version

from cyclopts import App, Group, Parameter

app = App(
    name="candy",
    help="Plan a retail expansion: where to open, what it gains, and what to order.",
    version=lambda: version("candy-engine"),
    default_parameter=Parameter(negative=(), show_default=False),
    group_parameters=Group("Parameters", sort_key=0),
    result_action="return_value",
)
app.command(App(name="market", help="List markets, or make one of your own."))
app.command(
    App(name="report", help="Write a printable report as one HTML file that opens offline.")
)
app.command(App(name="scenario", help="Save, list, compare and delete named scenarios."))
