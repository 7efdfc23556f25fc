"""All that is known before paying: checks, cost and previews."""
