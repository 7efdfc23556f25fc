"""Showing a run, from the store alone. Reports decide nothing, and know no benchmark by name.

| Step | Modules |
| Read | `data` has one run's rows and settings, and `summary` each slice's figures |
| Say | `words/` puts the stored findings and advice into plain sentences |
| Select | `cases`, `tables`, `rates`, `plots`, `example` and `recipes` know no format |
| Embed | `variants` and `transcripts` hold the texts that the page's scripts show |
| Set | `terminal`, `brief`, `ci`, `html`, `exports`, `workbook` and `drawing` |

Each of the last keeps users' and models' text from becoming markup of its own kind.
"""
