"""Flags derive from the fields of a request."""

from typing import Annotated, Literal

import pytest
from pydantic import Field

from candy_engine import InputError
from service.cli.flags import flags_of, parameters_of
from service.core.requests import Dollars, FlagAlias, Request


class Later(Request):
    hurdle: Dollars = 5_000
    """The least that a store must earn."""
    years: int = 3
    basis: Literal["cash", "profit"] = "cash"
    budgets: list[Dollars] = Field([])
    rents: Annotated[dict[str, Dollars], FlagAlias("--rent")] = Field({})


def typed(name, *texts):
    return Later.parse({name: flags_of(Later)[name].read(list(texts), {})}).model_dump()[name]


def test_each_field_gets_a_flag_with_its_type_meaning_and_default():
    flags = flags_of(Later)
    assert [flag.kind for flag in flags.values()][:3] == [str, int, Literal["cash", "profit"]]
    options = {one.name: one.annotation.__metadata__[0] for one in parameters_of(Later, flags, ())}
    assert options["hurdle"].help == "The least that a store must earn. Default: 5,000."
    assert options["rents"].alias == ("--rent",)


@pytest.mark.parametrize(
    "texts",
    [
        ["kiosk=1,200,7eleven=2.5M"],
        ["kiosk=1200", "7eleven=$2,500,000"],
        ["kiosk = 1.2k, 7eleven = 2,500,000.00,"],
    ],
)
def test_a_comma_in_an_amount_does_not_start_another_pair(texts):
    assert typed("rents", *texts) == {"kiosk": 1200, "7eleven": 2.5e6}


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("rents", "kiosk", "--rents takes NAME=VALUE"),
        ("rents", "kiosk=1,kiosk=2", "gives kiosk twice"),
        ("budgets", "3,000,000", "Commas separate the amounts"),
    ],
)
def test_text_that_could_be_misread_is_refused(name, text, cause):
    with pytest.raises(InputError, match=cause):
        typed(name, text)
