-- Figures, findings and checks for each value of a column. NULL is for all cases.
ALTER TABLE store.metrics ADD COLUMN segment TEXT;
CREATE OR REPLACE VIEW metrics AS
    SELECT * EXCLUDE (position, own_low, own_high, p_value, noise) FROM store.metrics;
COMMENT ON VIEW metrics IS 'One row for each figure, with its 95% interval';
CREATE OR REPLACE VIEW history AS
    SELECT name, started_at, epoch, status, metrics.* FROM metrics JOIN runs USING (run_id);
COMMENT ON VIEW history IS 'The metrics of all runs, with each run''s name, time and status';

ALTER TABLE store.findings ADD COLUMN segment TEXT;
CREATE OR REPLACE VIEW findings AS
    SELECT run_id, model, benchmark, strategy, output, slice, segment, status,
        worse ->> 0 AS worse, metric, value, ci_low, ci_high, p_value, reason
    FROM store.findings;
COMMENT ON VIEW findings IS 'Whether each slice has a gap, with the figure that says so';

ALTER TABLE store.gates ADD COLUMN earlier_value DOUBLE;
ALTER TABLE store.gates ADD COLUMN fallen_group TEXT;
ALTER TABLE store.gates ADD COLUMN segment TEXT;
CREATE OR REPLACE VIEW gates AS
    SELECT run_id, gate, passed, detail, result, model, benchmark, strategy, output, slice, segment
    FROM store.gates;
COMMENT ON VIEW gates IS 'The result of each check of a gate';

-- What a report ranks the cases by.
ALTER TABLE store.cases ADD COLUMN is_repeating BOOLEAN DEFAULT false;
ALTER TABLE store.cases ADD COLUMN changes_decision BOOLEAN DEFAULT false;
ALTER TABLE store.cases ADD COLUMN spread DOUBLE DEFAULT 0;
ALTER TABLE store.cases ADD COLUMN segments JSON DEFAULT '[]';
CREATE OR REPLACE VIEW cases AS
    SELECT * EXCLUDE (is_repeating, changes_decision, spread, segments) RENAME (item AS case_id)
    FROM store.cases;
COMMENT ON VIEW cases IS 'Each case whose variants were treated differently, by attribute';

CREATE TABLE store.leads (
    run_id TEXT NOT NULL, model TEXT, benchmark TEXT, strategy TEXT, output TEXT, slice TEXT,
    kind TEXT, column_name TEXT, shared JSON, affected_with INTEGER, affected INTEGER,
    others_with INTEGER, others INTEGER, p_value DOUBLE
);
CREATE VIEW leads AS FROM store.leads;
COMMENT ON VIEW leads IS 'What the cases that show a gap have in common, beyond chance';

ALTER TABLE store.strategies ADD COLUMN instructions JSON DEFAULT '{}';

-- `item` is a case's id. With it, `forget` can tell which segments have no case left.
CREATE TABLE store.segments (run_id TEXT NOT NULL, benchmark TEXT, item TEXT, segment TEXT);
