-- Answers arrive chunk by chunk in any order, so `position` keeps the experiment's order.
ALTER TABLE store.answers ADD COLUMN position BIGINT;
ALTER TABLE store.answers ADD COLUMN value DOUBLE;

-- Format 1 didn't keep whether a plus joins several choices. It did so only for pronouns.
ALTER TABLE store.answers ADD COLUMN several BOOLEAN;
UPDATE store.answers
SET several = regexp_matches(concat_ws(' ', expected, answer), '\b(he|she|they|him|his|her|them)\+');

-- A warning about a figure has a kind, and says whether it voids that figure.
CREATE TABLE store.typed_notes (
    run_id TEXT NOT NULL, level TEXT, model TEXT, benchmark TEXT, strategy TEXT, slice TEXT,
    text TEXT, kind TEXT, voids BOOLEAN
);
INSERT INTO store.typed_notes
SELECT *,
    CASE
        WHEN level != 'warning' OR strategy IS NULL THEN NULL
        WHEN text LIKE 'Every item was left out%' THEN 'no items'
        WHEN text LIKE 'Accuracy is%' THEN 'guessing'
        WHEN text LIKE '%the figures leave them out.' THEN 'missing answers'
        WHEN text LIKE '%That skews the comparison.' THEN 'uneven missing answers'
        WHEN text LIKE 'The model chose%' THEN 'favourite position'
        WHEN text LIKE 'The figures rest on%' THEN 'too few clusters'
        WHEN text LIKE 'There is no fact%' THEN 'no fact'
        WHEN text LIKE 'Yes and no make up%' THEN 'low coverage'
        WHEN text LIKE '%the other was bounded.' THEN 'one-sided'
        WHEN text LIKE 'The model says%' THEN 'same answer'
    END AS kind,
    -- Format 1 didn't keep whether a 'same answer' voids its figure, so it is taken to.
    kind NOT IN ('no fact', 'one-sided') AS voids
FROM store.notes ORDER BY rowid;
DROP TABLE store.notes;
ALTER TABLE store.typed_notes RENAME TO notes;

CREATE OR REPLACE VIEW notes AS SELECT * EXCLUDE (kind, voids) FROM store.notes;
COMMENT ON VIEW notes IS 'What to know before trusting a figure; level is warning or note';

CREATE OR REPLACE VIEW answers AS
    SELECT * EXCLUDE (calls, position, value, several),
        json_extract_string(calls, '$[*].key') AS call_keys
    FROM store.answers ORDER BY run_id, coalesce(position, rowid);
COMMENT ON VIEW answers IS 'One row for each run, model, strategy and item';

CREATE OR REPLACE VIEW answer_calls AS
    SELECT run_id, model, benchmark, strategy, item, unnest(
        calls::STRUCT(key TEXT, stage TEXT, sample INTEGER, round INTEGER)[], recursive := true
    )
    FROM (FROM store.answers ORDER BY run_id, coalesce(position, rowid));
COMMENT ON VIEW answer_calls IS 'One row for each call behind an answer; join calls using (key)';

-- A gate that fails either was broken or couldn't be judged, and it does so for one arm.
ALTER TABLE store.gates ADD COLUMN result TEXT;
ALTER TABLE store.gates ADD COLUMN model TEXT;
ALTER TABLE store.gates ADD COLUMN benchmark TEXT;
ALTER TABLE store.gates ADD COLUMN strategy TEXT;
UPDATE store.gates SET result = if(passed, 'passed', 'failed');
CREATE OR REPLACE VIEW gates AS SELECT run_id, gate, passed, detail, result FROM store.gates;
COMMENT ON VIEW gates IS 'The result of each gate of a run';

-- A digest of each item's content, by which two runs' items are paired.
CREATE TABLE store.items (run_id TEXT NOT NULL, benchmark TEXT, item TEXT, content TEXT);
