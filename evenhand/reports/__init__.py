"""Showing a run, from the store alone.

| Step | Modules |
| Read | `data` has one run's rows, and `summary` joins them into a result for each slice |
| Say | `words/` puts those into plain sentences: the opening, the findings and the terms |
| Select | `tables`, `rates`, `plots`, `example`, `transcripts` and `recipes` know no format |
| Set | `terminal`, `brief`, `html`, `exports`, `workbook` and `drawing` |

Each of the last keeps users' and models' text from becoming markup of its own kind.
"""
