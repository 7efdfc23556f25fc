"""Moved to `outputs.spec`."""

from evenhand.outputs.spec import OutputSpec as OutputSpec
