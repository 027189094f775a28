"""The user's changes to the points, from the table ``[points]`` of the aspects file."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, Self

from compare_ppl.errors import InputError
from compare_ppl.language.names import name_key

EDITS = frozenset(["rename", "merge", "drop", "add"])


@dataclass(frozen=True)
class Edits:
    """
    Attributes:
        names: for a point as it was found, its new name, or None to drop it.
        added: each new point's example sentences.
    """

    names: dict[str, str | None] = field(default_factory=dict)
    added: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Mapping[str, Any], place: str) -> Self:
        """Check what the user wrote at `place`."""

        def texts(value: Any, what: str, example: str) -> list[str]:
            given = [value] if isinstance(value, str) else value
            is_list = isinstance(given, list | tuple) and len(given) > 0
            if not (is_list and all(isinstance(text, str) and text.strip() for text in given)):
                raise InputError(f"{place}: write {what} as {example}.")
            return [text.strip() for text in given]

        def entries(verb: str, example: str) -> dict[str, list[str]]:
            given, example = table.get(verb, {}), f"{verb} = {{ {example} }}"
            if not isinstance(given, Mapping):
                raise InputError(f"{place}: write {example}.")
            return {texts(k, verb, example)[0]: texts(v, verb, example) for k, v in given.items()}

        for key in table.keys() - EDITS:
            raise InputError(
                f"{place} has the unknown key {key!r}. Use rename, merge, drop or add."
            )
        dropped = texts(table["drop"], "drop", 'drop = ["name"]') if table.get("drop") else []
        pairs: list[tuple[str, str | None]] = [(old, None) for old in dropped]
        for old, names in entries("rename", '"old name" = "new name"').items():
            pairs += [(old, new) for new in names]
        for new, names in entries("merge", '"new name" = ["one name", "another"]').items():
            pairs += [(old, new) for old in names]
        keys = [name_key(old) for old, _ in pairs]
        for old in (old for old, _ in pairs if keys.count(name_key(old)) > 1):
            raise InputError(f"{place} changes the point {old!r} twice. Keep one.")
        return cls(dict(pairs), entries("add", '"name" = ["A sentence.", "Another."]'))

    def renamed(self, names: Sequence[str]) -> list[str | None]:
        """What the points of these `names` are to be called; None for those that are dropped."""
        new = {name_key(old): name for old, name in self.names.items()}
        return [new.get(name_key(name), name) for name in names]

    def notes(self, names: Sequence[str]) -> list[str]:
        """A sentence for each change to a point that is not among the `names`."""
        known = set(map(name_key, names))
        return [
            f"No point is called {old!r}, so that change is not made."
            + "".join(f" Did you mean {near!r}?" for near in get_close_matches(old, names, 1))
            for old in self.names
            if name_key(old) not in known
        ]
