"""Showing a run, from the store alone. Reports decide nothing, and know no benchmark by name.

| Step | Modules |
| Read | `data` has one run's rows and settings, and `summary` each slice's figures |
| Say | `words/` puts the stored findings and advice into plain sentences |
| Select | `tables`, `rates`, `plots`, `example`, `transcripts` and `recipes` know no format |
| Set | `terminal`, `brief`, `html`, `exports`, `workbook` and `drawing` |

Each of the last keeps users' and models' text from becoming markup of its own kind.
"""
