"""Reading a result, or the text that shows one."""

import re


def codes(result):
    return {caveat["code"] for caveat in result["caveats"]}


def amounts(text):
    """The sums of dollars in a text, as they are written."""
    return set(re.findall(r"\$[\d,.]*\d[kM]?", text))
