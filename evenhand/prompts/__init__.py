"""The words that are sent.

A strategy is a set of parts, such as `fact` and `cot` (`strategies`). Each part is a Jinja template
in `templates/` that wraps the prompt so far, and `library` composes them around a question. A
user's folder of templates is laid over ours. Stored replies are found by their prompts, so a
changed word makes users pay again.
"""
