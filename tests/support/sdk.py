import json

from pydantic import TypeAdapter


def conforms(sent, typed_dict):
    """Strictly: with no field that the SDK doesn't have, and every lazy list gone through."""
    adapter = TypeAdapter(typed_dict)
    return json.loads(json.dumps(adapter.validate_python(sent), default=list)) == sent
