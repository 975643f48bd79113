"""The short text beside each structured result. Some clients show an assistant only this.

Each module here registers the wording of some results with `lines_of`.
"""

from importlib import import_module
from pkgutil import iter_modules

from service.mcp.summaries.lines import summary

__all__ = ["summary"]

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
