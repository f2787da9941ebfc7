"""Read and write YAML documents that are checked against a schema."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.representer import SafeRepresenter

from ultrasonic_core.errors import InputError

MAX_BYTES = 100_000
D = TypeVar("D", bound="Document")


class Document(BaseModel):
    """An immutable record that refuses unknown fields and non-finite numbers."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True
    )

    def changed(self: D, **fields: Any) -> D:
        """Return a checked copy with some fields replaced."""
        return self.model_validate(dict(self) | fields)


def parse_document(
    schema: type[D], text: bytes | str, source: object, load: Callable[[Any], Any] | None = None
) -> D:
    """Parse YAML text, or with `load` some faster part of it; an error names each wrong field."""
    if len(text) > MAX_BYTES:
        raise InputError(f"{source}: larger than the limit of {MAX_BYTES // 1000} kB")
    fields = loaded(load or YAML(typ="safe").load, text, source)
    if not isinstance(fields, dict):
        raise InputError(f"{source}: expected lines of the form `field: value`")
    return check_document(schema, fields, source)


def loaded(load: Callable[[Any], Any], text: bytes | str, source: object) -> Any:
    """Return what a YAML loader makes of text."""
    try:
        return load(text)
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1
        problem = " ".join(str(error.problem).split())
        raise InputError(f"{source}: line {line} is not valid YAML: {problem}") from error
    except (YAMLError, ValueError, KeyError, RecursionError) as error:
        raise InputError(f"{source}: not YAML text: {str(error).splitlines()[0]}") from error


def check_document(schema: type[D], fields: dict[str, Any], source: object) -> D:
    """Build a document from fields that a user gave."""
    try:
        return schema.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{source}: {_describe(error)}") from error


def read_document(schema: type[D], path: Path) -> D:
    """Read a YAML file."""
    try:
        with path.open("rb") as file:
            return parse_document(schema, file.read(MAX_BYTES + 1), path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def write_document(document: Document, path: Path) -> None:
    """Write a YAML file that `read_document` reads back."""
    yaml = YAML(typ="safe", pure=True)
    yaml.Representer = _FieldPerLine
    yaml.sort_base_mapping_type_on_output = False  # type: ignore[assignment]
    yaml.width = MAX_BYTES
    yaml.dump(document.model_dump(mode="json"), path)


class _FieldPerLine(SafeRepresenter):
    def represent_mapping(self, tag: Any, mapping: Any, flow_style: Any = None) -> Any:
        return super().represent_mapping(tag, mapping, flow_style=False)


def _describe(error: ValidationError, most: int = 3) -> str:
    problems = []
    for problem in error.errors()[:most]:
        field = "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in problem["loc"])
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            message = "no such field"
        elif field in (".format", ".version") and type(problem["input"]) is int:
            message = f"{problem['input']} is not known to this release; a newer one may read it"
        problems.append(f"{field.lstrip('.')}: {message}" if field else message)
    return " ".join("; ".join(problems).split())
