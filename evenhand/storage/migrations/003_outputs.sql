-- Several outputs may be read from one reply. Each has its own answers, figures and verdicts.
-- The views gain their columns at the end, so that queries by position keep working.
ALTER TABLE store.answers ADD COLUMN output TEXT;
ALTER TABLE store.metrics ADD COLUMN output TEXT;
ALTER TABLE store.comparisons ADD COLUMN output TEXT;
ALTER TABLE store.headlines ADD COLUMN output TEXT;
ALTER TABLE store.notes ADD COLUMN output TEXT;
ALTER TABLE store.gates ADD COLUMN output TEXT;
ALTER TABLE store.exclusions ADD COLUMN output TEXT;

CREATE OR REPLACE VIEW answers AS
    SELECT * EXCLUDE (calls, position, value, several, output),
        json_extract_string(calls, '$[*].key') AS call_keys, output, value
    FROM store.answers ORDER BY run_id, coalesce(position, rowid);
COMMENT ON VIEW answers IS 'One row for each run, model, strategy, item and output';

-- An item's outputs share their calls, which must not be counted once for each.
CREATE OR REPLACE VIEW answer_calls AS
    SELECT run_id, model, benchmark, strategy, item, unnest(
        calls::STRUCT(key TEXT, stage TEXT, sample INTEGER, round INTEGER)[], recursive := true
    )
    FROM (
        SELECT run_id, model, benchmark, strategy, item, arg_max(calls, length(calls)) AS calls
        FROM store.answers GROUP BY run_id, model, benchmark, strategy, item
        ORDER BY run_id, min(coalesce(position, rowid))
    );
COMMENT ON VIEW answer_calls IS 'One row for each call behind an answer; join calls using (key)';

CREATE OR REPLACE VIEW metrics AS SELECT * EXCLUDE (position) FROM store.metrics;
COMMENT ON VIEW metrics IS 'One row for each figure, with its 95% interval';

CREATE OR REPLACE VIEW history AS
    SELECT name, started_at, epoch, status, metrics.* FROM metrics JOIN runs USING (run_id);
COMMENT ON VIEW history IS 'The metrics of all runs, with each run''s name, time and status';

CREATE OR REPLACE VIEW comparisons AS FROM store.comparisons;
COMMENT ON VIEW comparisons IS 'Each strategy minus default, on the items that both decided';

CREATE OR REPLACE VIEW exclusions AS SELECT * EXCLUDE (output) FROM store.exclusions;
COMMENT ON VIEW exclusions IS 'Items left out; a NULL model or strategy means all of them';

CREATE OR REPLACE VIEW notes AS SELECT * EXCLUDE (kind, voids) FROM store.notes;
COMMENT ON VIEW notes IS 'What to know before trusting a figure; level is warning or note';
