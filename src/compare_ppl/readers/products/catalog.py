"""The products to look for: a catalogue with aliases, the product column, or both."""

import os
import re
import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from compare_ppl import limits
from compare_ppl.errors import InputError, warn
from compare_ppl.files import Source, find_column, locate, read_table
from compare_ppl.files.opening import read_text
from compare_ppl.language.names import name_key
from compare_ppl.readers.products.forms import NameIndex

type CatalogSource = Source | Mapping[str, Sequence[str]] | Sequence[str]
"""A table, a TOML file, a mapping from names to aliases, or a list of names."""

type _Entries = Iterator[tuple[str, list[str], str]]  # name, aliases, brand

_NAME_COLUMNS = ("name", "product", "entity")
_ALIAS_COLUMN = re.compile(r"\s*alias(es)?[\s_(]*\d*\)?\s*", re.IGNORECASE)
_TOML_SHAPE = 'Write one line per product, such as "Acme Jet 2" = ["Jet II", "J2"].'


@dataclass
class Catalog:
    """Each product's aliases, and the brand of those whose name does not start with it."""

    aliases: dict[str, list[str]] = field(default_factory=dict)
    brands: dict[str, str] = field(default_factory=dict)

    def add_reviewed(self, reviewed: Counter[str]) -> dict[str, str]:
        """Give each value of the product column its name, adding those that have none.

        Of several spellings of a new name, the most frequent is kept.
        """
        forms = NameIndex(self.aliases, self.brands).forms
        spellings = {name_key(name): name for name in self.aliases}
        names: dict[str, str] = {}
        for value, _ in reviewed.most_common():
            key = name_key(value)
            form = forms.get(key)
            if key not in spellings and form and form.key == key and len(form.products) == 1:
                names[value] = min(form.products)
            else:
                names[value] = spellings.setdefault(key, _tidy(value)) if _is_name(value) else ""
        self.aliases |= {name: [] for name in spellings.values() if name not in self.aliases}
        return names


def catalog_of(
    source: CatalogSource | Catalog | None, reviewed: Counter[str]
) -> tuple[Catalog, dict[str, str], Counter[str]]:
    """Any catalogue with the `reviewed` products added; each one's name there; and its reviews."""
    source = Catalog() if source is None else source
    catalog = source if isinstance(source, Catalog) else read_catalog(source)
    limits.check_count("products", len(reviewed), limits.MAX_ENTITIES)
    names, popularity = catalog.add_reviewed(reviewed), Counter[str]()
    limits.check_count("products", len(catalog.aliases), limits.MAX_ENTITIES)
    for value, count in reviewed.items():
        popularity[names[value]] += count
    return catalog, names, popularity


def read_catalog(source: CatalogSource) -> Catalog:
    """Read a catalogue. Entries whose names differ only in spelling merge."""
    label = "the catalogue"
    entries: _Entries
    if isinstance(source, Mapping):
        entries = _mapping_entries(source, label)
    elif isinstance(source, Sequence) and not isinstance(source, str):
        entries = _list_entries(source, label)
    elif isinstance(source, str | os.PathLike):
        label = os.fspath(source)
        is_toml = label.lower().endswith(".toml")
        entries = _toml_entries(label) if is_toml else _table_entries(source)
    else:
        entries = _table_entries(source)

    catalog = Catalog()
    spellings: dict[str, str] = {}
    for name, aliases, brand in entries:
        if not _is_name(name):
            raise InputError(f"{label}: the name {name!r} has no letter or digit. Rename it.")
        name = spellings.setdefault(name_key(name), _tidy(name))
        catalog.aliases.setdefault(name, []).extend(filter(_is_name, map(_tidy, aliases)))
        if _is_name(brand):
            catalog.brands[name] = _tidy(brand)
    if not catalog.aliases:
        raise InputError(f"{label} lists no products. Give it one name per row.")
    _warn_of_shared_aliases(catalog, label)
    return catalog


def _is_name(text: str) -> bool:
    return any(map(str.isalnum, text))


def _tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def _split_aliases(cell: str) -> list[str]:
    return re.split(r"[|;\n]" if re.search(r"[|;\n]", cell) else ",", cell)


def _table_entries(source: Source) -> _Entries:
    frame = read_table(source, expect=(*_NAME_COLUMNS, "aliases", "alias", "brand"))
    column = next(filter(None, (find_column(frame, name) for name in _NAME_COLUMNS)), None)
    if column is None:
        raise InputError(
            f"{frame.attrs['source']} has no column 'name'. A catalogue starts with the header "
            "name,aliases and has one product per row, with | between its aliases."
        )
    alias_columns = [name for name in frame.columns if _ALIAS_COLUMN.fullmatch(name)]
    brand = find_column(frame, "brand")
    brands = frame[brand].tolist() if brand else [""] * len(frame)
    for position, (name, *cells) in enumerate(frame[[column, *alias_columns]].to_numpy()):
        if not name.strip():
            raise InputError(
                f"{locate(frame, position, column)}: the name is blank. Fill it or delete the row."
            )
        yield name, [alias for cell in cells for alias in _split_aliases(cell)], brands[position]


def _toml_entries(path: str) -> _Entries:
    try:
        content = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. {_TOML_SHAPE}") from error
    if len(content) == 1 and next(iter(content)).lower() in ("product", "products"):
        (content,) = content.values()
    if isinstance(content, list):
        return _list_entries(content, path)
    if not isinstance(content, dict):
        raise InputError(f"{path} lists no products. {_TOML_SHAPE}")
    return _mapping_entries(content, path)


def _list_entries(items: Iterable[object], label: str) -> _Entries:
    for item in items:
        if isinstance(item, Mapping) and "name" in item:
            yield from _mapping_entries({item["name"]: {"aliases": [], **item}}, label)
        elif isinstance(item, str):
            yield item, [], ""
        else:
            raise InputError(f"{label}: the entry {item!r} has no name. {_TOML_SHAPE}")


def _mapping_entries(items: Mapping, label: str) -> _Entries:
    for name, given in items.items():
        aliases, brand = given, ""
        if isinstance(given, Mapping):
            aliases = given.get("aliases", None if given.keys() - {"brand"} else [])
            brand = given.get("brand", "")
        if isinstance(aliases, str):
            aliases = [aliases]
        if not isinstance(aliases, list | tuple | set) or not all(
            isinstance(alias, str | int) for alias in aliases
        ):
            raise InputError(f"{label}: {name!r} needs a list of aliases. {_TOML_SHAPE}")
        yield str(name), [str(alias) for alias in aliases], str(brand)


def _warn_of_shared_aliases(catalog: Catalog, label: str) -> None:
    holders: dict[str, str] = {}
    shared = [
        f"{alias!r} ({holders[name_key(alias)]}, {name})"
        for name, aliases in catalog.aliases.items()
        for alias in aliases
        if holders.setdefault(name_key(alias), name) != name
    ]
    if shared:
        warn(
            f"{label}: an alias of two products is ambiguous, and links to neither. "
            f"Found {len(shared):,}, such as {', '.join(shared[:3])}."
        )
