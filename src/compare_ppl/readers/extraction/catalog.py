"""The products to look for: a catalogue with aliases, the product column, or both."""

import os
import re
import tomllib
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from compare_ppl.errors import DataWarning, InputError
from compare_ppl.files import Source, find_column, locate, read_table
from compare_ppl.language.names import NameIndex, name_key

type CatalogSource = Source | Mapping[str, Sequence[str]] | Sequence[str]
"""A table, a TOML file, a mapping from names to aliases, or a list of names."""

type Catalog = dict[str, list[str]]

_NAME_COLUMNS = ("name", "product", "entity")
_ALIAS_COLUMN = re.compile(r"\s*alias(es)?[\s_(]*\d*\)?\s*", re.IGNORECASE)
_TOML_SHAPE = 'Write one line per product, such as "Acme Jet 2" = ["Jet II", "J2"].'


def read_catalog(source: CatalogSource) -> Catalog:
    """Each product's name and its aliases. Entries whose names differ only in spelling merge."""
    label = "the catalogue"
    entries: Iterable[tuple[str, list[str]]]
    if isinstance(source, Mapping):
        entries = _mapping_entries(source, label)
    elif isinstance(source, Sequence) and not isinstance(source, str):
        entries = _list_entries(source, label)
    elif isinstance(source, str | os.PathLike):
        label = os.fspath(source)
        is_toml = label.lower().endswith(".toml")
        entries = _toml_entries(Path(source).expanduser()) if is_toml else _table_entries(source)
    else:
        entries = _table_entries(source)

    catalog: Catalog = {}
    spellings: dict[str, str] = {}
    for name, aliases in entries:
        if not name_key(name):
            raise InputError(f"{label}: the name {name!r} has no letter or digit. Rename it.")
        name = spellings.setdefault(name_key(name), _tidy(name))
        catalog.setdefault(name, []).extend(filter(name_key, map(_tidy, aliases)))
    if not catalog:
        raise InputError(f"{label} lists no products. Give it one name per row.")
    _warn_of_shared_aliases(catalog, label)
    return catalog


def add_reviewed_products(catalog: Catalog, reviewed: Counter[str]) -> dict[str, str]:
    """Give each value of the product column its name in `catalog`, adding those that have none.

    Of several spellings of a new name, the most frequent is kept.
    """
    forms = NameIndex(catalog).forms
    names: dict[str, str] = {}
    added: dict[str, str] = {}
    for value, _ in reviewed.most_common():
        key = name_key(value)
        if not key:
            names[value] = ""
        elif key in forms and len(forms[key].products) == 1:
            names[value] = min(forms[key].products)
        else:
            names[value] = added.setdefault(key, _tidy(value))
    catalog.update({name: [] for name in added.values()})
    return names


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def _split_aliases(cell: str) -> list[str]:
    return re.split(r"[|;\n]" if re.search(r"[|;\n]", cell) else ",", cell)


def _table_entries(source: Source) -> Iterator[tuple[str, list[str]]]:
    frame = read_table(source, expect=(*_NAME_COLUMNS, "aliases", "alias"))
    column = next(filter(None, (find_column(frame, name) for name in _NAME_COLUMNS)), None)
    if column is None:
        raise InputError(
            f"{frame.attrs['source']} has no column 'name'. A catalogue starts with the header "
            "name,aliases and has one product per row, with | between its aliases."
        )
    alias_columns = [name for name in frame.columns if _ALIAS_COLUMN.fullmatch(name)]
    for position, (name, *cells) in enumerate(frame[[column, *alias_columns]].to_numpy()):
        if not name.strip():
            raise InputError(
                f"{locate(frame, position, column)}: the name is blank. Fill it or delete the row."
            )
        yield name, [alias for cell in cells for alias in _split_aliases(cell)]


def _toml_entries(path: Path) -> Iterator[tuple[str, list[str]]]:
    try:
        content = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check its path.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not in UTF-8, as TOML must be. Save it as UTF-8.") from error
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. {_TOML_SHAPE}") from error
    if len(content) == 1 and next(iter(content)).lower() in ("product", "products"):
        (content,) = content.values()
    if isinstance(content, list):
        return _list_entries(content, str(path))
    if not isinstance(content, dict):
        raise InputError(f"{path} lists no products. {_TOML_SHAPE}")
    return _mapping_entries(content, str(path))


def _list_entries(items: Iterable[object], label: str) -> Iterator[tuple[str, list[str]]]:
    for item in items:
        if isinstance(item, Mapping) and "name" in item:
            yield from _mapping_entries({item["name"]: item.get("aliases", [])}, label)
        elif isinstance(item, str):
            yield item, []
        else:
            raise InputError(f"{label}: the entry {item!r} has no name. {_TOML_SHAPE}")


def _mapping_entries(items: Mapping, label: str) -> Iterator[tuple[str, list[str]]]:
    for name, given in items.items():
        aliases = given
        if isinstance(given, Mapping):
            aliases = given.get("aliases") if given else []
        if isinstance(aliases, str):
            aliases = [aliases]
        if not isinstance(aliases, list | tuple | set) or not all(
            isinstance(alias, str | int) for alias in aliases
        ):
            raise InputError(f"{label}: {name!r} needs a list of aliases. {_TOML_SHAPE}")
        yield str(name), [str(alias) for alias in aliases]


def _warn_of_shared_aliases(catalog: Catalog, label: str) -> None:
    holders: dict[str, str] = {}
    shared = [
        f"{alias!r} ({holders[name_key(alias)]}, {name})"
        for name, aliases in catalog.items()
        for alias in aliases
        if holders.setdefault(name_key(alias), name) != name
    ]
    if shared:
        warnings.warn(
            f"{label}: an alias of two products is ambiguous, and links to neither. "
            f"Found {len(shared):,}, such as {', '.join(shared[:3])}.",
            DataWarning,
            stacklevel=4,
        )
