"""Reading a result, or the text that shows one."""

import json
import re


def codes(result):
    return {caveat["code"] for caveat in result["caveats"]}


def map_content(file):
    """The data of an exported map."""
    page = file.read_text("utf-8")
    return json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])


def amounts(text):
    """The sums of dollars in a text, as they are written."""
    return set(re.findall(r"\$[\d,.]*\d[kM]?", text))
