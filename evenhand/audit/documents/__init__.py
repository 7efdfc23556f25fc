"""Real documents, turned into templates.

`reading` takes them from a folder or a sheet, and `cases` has `evenhand.person` find the slots of
each. `loading` makes the data set, of `variants` or `lineups`.
"""
