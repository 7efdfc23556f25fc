-- What a call's bill was made of, who served it, and which settings its model wanted otherwise.
ALTER TABLE store.calls ADD COLUMN cache_read_tokens BIGINT;
ALTER TABLE store.calls ADD COLUMN cache_write_tokens BIGINT;
ALTER TABLE store.calls ADD COLUMN host TEXT;
ALTER TABLE store.calls ADD COLUMN adapted JSON;
CREATE OR REPLACE VIEW calls AS SELECT * EXCLUDE (cases) FROM store.calls;
COMMENT ON VIEW calls IS 'One row for each stored request and reply; run_id is the run that paid';
