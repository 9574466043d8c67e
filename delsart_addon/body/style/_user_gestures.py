"""Adding a gesture to the text of a user's style, with the rest of it left as they typed it."""

import re
from dataclasses import replace as with_changes

from ...common import DelsartError
from ._gesture import Gesture
from ._reader import FORMAT, parse_style
from ._writer import gesture_as_toml


def new_style_text(extends: str) -> str:
    return f'format = {FORMAT}\nextends = "{extends}"\n'


def with_saved_gesture(text: str, file_name: str, name: str, gesture: Gesture, replace: bool) -> str:
    before, table = parse_style(text, file_name), gesture_as_toml(name, gesture)
    if name in before.gestures and not replace:
        raise DelsartError(f"{file_name} already has a gesture named {name!r}. Choose another name, or replace it.")
    # An earlier one runs from its heading to the comments above the next table.
    earlier = rf"^{re.escape(table.partition(chr(10))[0])}.*?(?=(?:^[ \t]*(?:#[^\n]*)?\n)*(?:^[ \t]*\[[A-Za-z]|\Z))"
    text = re.sub(earlier, "", text.rstrip() + "\n", count=1, flags=re.MULTILINE | re.DOTALL)
    text = re.sub(r"(?m)^format\s*=\s*1\b", f"format = {FORMAT}", text).rstrip() + "\n\n" + table
    if parse_style(text, file_name) != with_changes(before, gestures={**before.gestures, name: gesture}):
        raise DelsartError(f"The gesture {name!r} in {file_name} cannot be replaced. Choose another name.")
    return text
