"""Reading an MCP server's tools as an assistant would."""

import re


def offered_arguments(tool, tools):
    """Each argument's schema, by name, once the references to other tools have been followed."""
    found = dict(tool.input_schema["properties"])
    named = re.search(r"Arguments as in (.*)\.$", tool.description)
    for other in named[1].split(" and ") if named else ():
        theirs = tools[other].input_schema["properties"]
        found |= {k: theirs[k] for k in found if k in theirs and "description" not in found[k]}
    scenario = tools["what_if"].input_schema["properties"]
    if "takes all of what_if's arguments" in tool.description:
        terms = re.search(r"Its cash terms are (.*?)\.", tools["what_if"].description)[1].split(
            ", "
        )
        but = terms if "but the cash terms" in tool.description else ()
        found |= {name: schema for name, schema in scenario.items() if name not in but}
    for name, schema in found.items():
        if "the fields of what_if's `add`" in (site := schema.get("items", {})).get(
            "description", ""
        ):
            fields = scenario["add"]["items"]["properties"] | site["properties"]
            found[name] = schema | {"items": site | {"properties": fields}}
    return found
