"""The types that packages hand to each other: items, answers, slices, results and errors."""
