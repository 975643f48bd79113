"""`[screening]` in market.toml."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field

from candy_engine.screening.study import FIELDS, Criterion, Preference, Study, field_name
from warehouse.market.checked import Checked

FieldName = Annotated[str, AfterValidator(field_name)]


def _bare_weight(value: object) -> object:
    return {"weight": value} if isinstance(value, int | float) else value


class CriterionSettings(Checked):
    weight: float = Field(ge=0, le=1e9)
    prefer: Preference | None = None
    log: bool | None = None


class ScreeningSettings(Checked):
    resolution: int = Study.resolution
    shop_kinds: list[str] = Field(default_factory=list)
    target: str = Study.target
    criteria: (
        dict[FieldName, Annotated[CriterionSettings, BeforeValidator(_bare_weight)]] | None
    ) = None
    features: list[FieldName] = Field(default_factory=lambda: list(Study.features))
    learned_features: list[FieldName] = Field(default_factory=lambda: list(Study.learned_features))
    min_pop: float | None = Field(None, ge=0)
    min_land_km2: float | None = Field(None, ge=0)

    def to_study(self) -> Study:
        criteria = {
            name: Criterion(
                own.weight,
                own.prefer or FIELDS[name].prefer,
                FIELDS[name].log if own.log is None else own.log,
            )
            for name, own in (self.criteria or {}).items()
        }
        return Study(
            resolution=self.resolution,
            target=self.target,
            criteria=Study().criteria if self.criteria is None else criteria,
            features=tuple(self.features),
            learned_features=tuple(self.learned_features),
            min_pop=self.min_pop,
            min_land_km2=self.min_land_km2,
        )

    def counts(self, kind: str | None) -> bool:
        """Whether a competitor of this kind is one of the shops."""
        kinds = [one.casefold() for one in self.shop_kinds]
        return not kinds or (kind or "").casefold() in kinds
