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
