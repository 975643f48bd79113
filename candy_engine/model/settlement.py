"""Where the people of a zone live, when all that is known is its point and a drawn outline.

A rural tract's center of population is usually in its town, and most of its land is empty. So part
of its people live in a core around the point, and the rest are spread evenly. A city tract lies
wholly within its core, and is even throughout. docs/maps.md gives the measured errors.
"""

CORE_KM = 1.5
CORE_SHARE = 0.55
