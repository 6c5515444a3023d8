"""The folders of a user's files can hold their name, and stay out of whatever gets passed around."""

import re
from collections.abc import Iterable
from pathlib import PureWindowsPath
from typing import Any


def without_folders(content: Any, paths: Iterable[str]) -> Any:
    """The same texts, lists and dicts with only the file names of these paths, and of the files beside or in them."""
    folders = {parent for path in paths if (parent := path[: -len(PureWindowsPath(path).name)]).strip("/\\.")}
    if not folders:
        return content
    pattern = re.compile(r"(?<![\w/\\])(?:" + "|".join(map(re.escape, sorted(folders, key=len, reverse=True))) + ")")

    def cleaned(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: cleaned(item) for name, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(cleaned, value))
        return pattern.sub("", value) if isinstance(value, str) else value

    return cleaned(content)
