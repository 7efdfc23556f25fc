"""The workspace's DuckDB file, and the journal that feeds it.

A reply is appended to the `journal` as it arrives, and folded into the database in
bulk. All else goes through `Store`, on connections that last for one job (`database`). The modules
`runs`, `history`, `replies`, `answers`, `results` and `votes` hold the SQL, behind typed functions.
Each function that saves a stage's output first deletes what an earlier try left, so a stage can be
run twice. `forgetting` and `repair` rewrite the whole file.

The tables in the `store` schema are for this package and `reports` alone. The views are the
public contract. Only `migrations` knows of old formats.
"""
