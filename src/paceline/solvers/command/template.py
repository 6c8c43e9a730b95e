"""Commands with placeholders. No shell is involved, so a value never adds or splits a word."""

import re
from collections.abc import Collection, Mapping, Sequence

from paceline.errors import UsageError

PARAMS = "{params}"
# Other braces, as in an awk program or a shell's ${HOME}, are ordinary text.
_PLACEHOLDER = re.compile(r"(?<!\$)(?:\{(?P<escaped>\{\w+\})\}|\{(?P<name>[A-Za-z_]\w*)\})")


def placeholders(words: Sequence[str]) -> set[str]:
    """The names of the placeholders in a command."""
    return {found["name"] for word in words for found in _PLACEHOLDER.finditer(word)} - {None}


def require_words(key: str, command: object) -> None:
    if isinstance(command, str):
        raise UsageError(
            f"no shell is involved, so '{key}' is a list of words, "
            'such as ["./program", "{instance}"]'
        )


def require_known(key: str, words: Sequence[str], known: Collection[str]) -> None:
    """Refuse a misspelt placeholder, which would otherwise reach the program as text."""
    if unknown := min(placeholders(words) - set(known), default=None):
        raise UsageError(
            f"'{key}' has the unknown placeholder {{{unknown}}}; use one of "
            f"{', '.join(f'{{{name}}}' for name in known)}, or {{{{{unknown}}}}} for that text"
        )
    if any(word != PARAMS and "params" in placeholders([word]) for word in words):
        raise UsageError(f"in '{key}', {PARAMS} gives many words, so it must be a word of its own")


def escape(text: str) -> str:
    """The template that gives `text`, such as a path, whatever braces it holds."""
    return _PLACEHOLDER.sub(lambda found: f"{{{found[0]}}}", text)


def fill(words: Sequence[str], values: Mapping[str, str], params: Sequence[str] = ()) -> list[str]:
    """Replace each placeholder once: braces in a value stay as they are."""

    def replace(found: re.Match[str]) -> str:
        return found["escaped"] or values[found["name"]]

    filled: list[str] = []
    for word in words:
        filled += params if word == PARAMS else [_PLACEHOLDER.sub(replace, word)]
    return filled
