"""What `call` returns: a result as plain data, whose tables can be had as data frames."""

import json
import re
import warnings
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from candy_engine.errors import InputError, unknown
from service.core.registry import find_operation

if TYPE_CHECKING:
    import polars as pl

_NOTES = ("sources", "checks", "caveats")
_JSON_TYPES = {"string": "string", "number": "float64", "integer": "int64", "boolean": "bool"}
_SQL_TYPES = {
    r"U?(TINY|SMALL|BIG|HUGE)INT|U?INTEGER": "int64",
    r"FLOAT|DOUBLE|DECIMAL\(\d+,\d+\)": "float64",
    r"VARCHAR|ENUM\(.*\)|GEOMETRY(\(.*\))?": "string",
    r"BOOLEAN": "bool",
    r"DATE": "date32",
    r"TIMESTAMP": "timestamp[us]",
}


class CallResult(dict[str, Any]):
    """An operation's result, as `candy call` prints it.

    `to_pandas`, `to_polars` and `to_arrow` take the key of a list of records, or of one record
    such as `totals`. With no key they give the main table. Nested records become columns such as
    `totals.revenue`, and an empty table keeps its columns and their types.
    """

    operation: str

    def to_pandas(self, name: str | None = None) -> Any:
        return self.to_arrow(name).to_pandas()

    def to_polars(self, name: str | None = None) -> "pl.DataFrame":
        import polars as pl

        return pl.DataFrame(self.to_arrow(name))

    def to_arrow(self, name: str | None = None) -> pa.Table:
        tables = self._tables()
        if name is None:
            name = next(iter(tables))
            if name in _NOTES:
                raise InputError(f"{self.operation} has no main table. Read its result as a dict.")
        if name not in tables:
            raise unknown("table", name, tables)
        if tables[name] is None:
            return self._sql_table()
        found = self.get(name) or []
        return _flat_table([found] if isinstance(found, dict) else found, tables[name])

    def _tables(self) -> dict[str, pa.DataType | None]:
        """Each table's type of row: the lists first, then the single records, then the notes."""
        schema = find_operation(self.operation).result.model_json_schema(mode="serialization")
        parts = {part.name: part.type for part in _arrow_type(schema, schema["$defs"])}
        lists = {name: kind.value_type for name, kind in parts.items() if pa.types.is_list(kind)}
        rows = {
            name: kind
            for name, kind in (*lists.items(), *parts.items())
            if pa.types.is_struct(kind)
        }
        sql = {"rows": None} if {"columns", "types", "rows"} <= parts.keys() else {}
        return sql | dict(sorted(rows.items(), key=lambda item: item[0] in _NOTES))

    def _sql_table(self) -> pa.Table:
        if self["truncated"]:  # a frame has no place for the caveat
            message = f"The query has more than these {len(self['rows']):,} rows. Raise max_rows."
            warnings.warn(message, stacklevel=4)
        columns: dict[str, pa.Array] = {}
        for at, (name, kind) in enumerate(zip(self["columns"], self["types"], strict=True)):
            while name in columns:  # as after a join; Polars takes each name once
                name += "_1"
            columns[name] = _sql_column([row[at] for row in self["rows"]], kind)
        return pa.table(columns)


def _arrow_type(schema: dict[str, Any], definitions: dict[str, Any]) -> pa.DataType:
    """The Arrow type of a JSON schema, with the null type wherever only the data can tell."""
    options = [one for one in schema.get("anyOf", []) if one.get("type") != "null"]
    if len(options) == 1:
        return _arrow_type(options[0], definitions)
    if "$ref" in schema:
        return _arrow_type(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if schema.get("type") == "object":
        parts = schema.get("properties", {}).items()
        return pa.struct([(name, _arrow_type(part, definitions)) for name, part in parts])
    if schema.get("type") == "array":
        return pa.list_(_arrow_type(schema.get("items", {}), definitions))
    return pa.type_for_alias(_JSON_TYPES.get(schema.get("type", ""), "null"))


def _flat_table(records: list[dict[str, Any]], declared: pa.DataType) -> pa.Table:
    records = _with_one_type(records)
    # The keys of a mapping, such as a score's parts, are known only from the data.
    found = pa.infer_type(records) if records else declared
    schemas = [pa.schema(declared), pa.schema(found)]
    table = pa.Table.from_pylist(records, pa.unify_schemas(schemas, promote_options="permissive"))
    while any(map(pa.types.is_struct, table.schema.types)):
        table = table.flatten()
    return table


def _with_one_type(records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """An attribute that is a number for one site and a word for another is text for all."""
    pairs = (pair for record in records for pair in record.get("attributes", {}).items())
    if not (worded := {key for key, value in pairs if isinstance(value, str)}):
        return records

    def as_text(found: dict[str, Any]) -> dict[str, Any]:
        return {
            k: f"{v:.15g}" if k in worded and isinstance(v, float) else v for k, v in found.items()
        }

    return [record | {"attributes": as_text(record.get("attributes", {}))} for record in records]


def _sql_column(values: list[Any], sql_type: str) -> pa.Array:
    alias = next((to for of, to in _SQL_TYPES.items() if re.fullmatch(of, sql_type)), None)
    try:
        return pa.array(values).cast(alias) if alias else pa.array(values)
    except (pa.ArrowException, OverflowError):  # no one type holds them, as with huge integers
        return pa.array([v if isinstance(v, str | None) else json.dumps(v) for v in values])
