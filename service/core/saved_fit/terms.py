"""What people call the terms that a fit learns."""

from candy_engine.model.learned import Term

_NEARBY = {"households": "Households", "competitors": "Competitors", "income": "Income"}


def subject_of(term: Term) -> str:
    """The name that a term shares with its other scales or levels."""
    if term.is_nearby:
        return f"{_NEARBY[term.kind]} nearby"
    return term.column.replace("_", " ").capitalize() or "Format"


def name_of(term: Term) -> str:
    if term.is_nearby:
        return f"{_NEARBY[term.kind]} within about {term.km:g} km"
    return subject_of(term) + ("" if term.level is None else f": {term.level}")
