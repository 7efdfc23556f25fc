CREATE TABLE store.recommendations (
    run_id TEXT NOT NULL, model TEXT, benchmark TEXT, strategy TEXT, explanation TEXT,
    caution TEXT, calls DOUBLE, cost_usd DOUBLE, prompts JSON, python TEXT
);

-- Format 1 kept a recommendation only as a sentence.
INSERT INTO store.recommendations BY NAME
SELECT run_id, model, benchmark, text AS explanation,
    nullif(regexp_extract(text, '^Recommended: (\S+)\. ', 1), '') AS strategy
FROM store.notes
WHERE level = 'finding' AND regexp_matches(text, '^(Recommended: |No strategy is recommended)')
ORDER BY rowid;

CREATE VIEW recommendations AS FROM store.recommendations;
COMMENT ON VIEW recommendations IS 'The strategy to use in each audit, or NULL if none is shown to help';
