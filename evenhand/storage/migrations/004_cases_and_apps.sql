-- Which of the user's own cases a row is about, so that `forget` can find it.
ALTER TABLE store.calls ADD COLUMN cases TEXT[];
ALTER TABLE store.items ADD COLUMN cases JSON;
CREATE OR REPLACE VIEW calls AS SELECT * EXCLUDE (cases) FROM store.calls;
COMMENT ON VIEW calls IS 'One row for each stored request and reply; run_id is the run that paid';

-- A note on one case quotes its text.
ALTER TABLE store.notes ADD COLUMN item TEXT;
CREATE OR REPLACE VIEW notes AS SELECT * EXCLUDE (kind, voids, item) FROM store.notes;
COMMENT ON VIEW notes IS 'What to know before trusting a figure; level is warning or note';

-- An app without a version: under which build's name a run asked it, and whether it got through.
CREATE TABLE store.builds (
    run_id TEXT NOT NULL, app TEXT, build TEXT, began_at TIMESTAMPTZ, is_finished BOOLEAN
);

-- A long base question is kept once, and not for each variant, output, strategy and run.
CREATE TABLE store.texts (digest TEXT NOT NULL, text TEXT);
ALTER TABLE store.answers ADD COLUMN digest TEXT;
ALTER TABLE store.base_questions ADD COLUMN digest TEXT;

CREATE OR REPLACE VIEW answers AS
    SELECT answers.* EXCLUDE (calls, position, value, several, output, digest)
            REPLACE (coalesce(base_question, text) AS base_question),
        json_extract_string(calls, '$[*].key') AS call_keys, output, value
    FROM store.answers LEFT JOIN store.texts USING (digest)
    ORDER BY run_id, coalesce(position, answers.rowid);
COMMENT ON VIEW answers IS 'One row for each run, model, strategy, item and output';

CREATE OR REPLACE VIEW base_questions AS
    SELECT run_id, benchmark, item, source, coalesce(question, text) AS question, problem
    FROM store.base_questions LEFT JOIN store.texts USING (digest) ORDER BY base_questions.rowid;
COMMENT ON VIEW base_questions IS 'Each item''s base question; one with a problem was not used';
