"""The JSON that a command prints."""

import json


def json_text(document: object) -> str:
    """Dataclasses become objects, dates ISO text and NaN null. It is ASCII, to survive any pipe."""
    from pydantic_core import to_jsonable_python

    # A number that a caller took from an array is one of numpy's, which gives its plain `item`.
    plain = to_jsonable_python(document, inf_nan_mode="null", fallback=lambda each: each.item())
    return json.dumps(plain, indent=2, allow_nan=False)
