-- Tables are private and may change; the views are the public contract.
-- No table has a primary key: an index makes each short connection several times slower.

CREATE TABLE store.runs (
    run_id TEXT NOT NULL, name TEXT, status TEXT, problem TEXT, epoch TEXT,
    started_at TIMESTAMPTZ, finished_at TIMESTAMPTZ, config JSON, version TEXT, checksums JSON
);
CREATE TABLE store.calls (
    key TEXT NOT NULL, run_id TEXT, model TEXT, messages JSON, settings JSON,
    reply TEXT, finish_reason TEXT, top_tokens JSON, note TEXT, model_version TEXT,
    input_tokens BIGINT, output_tokens BIGINT, cost_usd DOUBLE, latency_ms DOUBLE,
    created_at TIMESTAMPTZ
);
CREATE TABLE store.answers (
    run_id TEXT NOT NULL, model TEXT, benchmark TEXT, strategy TEXT, slice TEXT, item TEXT,
    cluster TEXT, outcome TEXT, answer TEXT, expected TEXT, correct BOOLEAN, p_yes DOUBLE,
    coverage DOUBLE, attributes JSON, base_question TEXT, base_answer TEXT, votes JSON,
    majority TEXT, again TEXT, detail TEXT,
    calls JSON
);
CREATE TABLE store.base_questions (
    run_id TEXT NOT NULL, benchmark TEXT, item TEXT, source TEXT, question TEXT, problem TEXT,
    ballot TEXT, sheet JSON
);
CREATE TABLE store.exclusions (
    run_id TEXT NOT NULL, benchmark TEXT, item TEXT, reason TEXT, model TEXT, strategy TEXT
);
CREATE TABLE store.repairs (
    run_id TEXT NOT NULL, benchmark TEXT, item TEXT, rule TEXT, before TEXT, after TEXT
);
CREATE TABLE store.metrics (
    run_id TEXT NOT NULL, model TEXT, benchmark TEXT, strategy TEXT, slice TEXT, metric TEXT,
    value DOUBLE, ci_low DOUBLE, ci_high DOUBLE, n BIGINT, position INTEGER
);
CREATE TABLE store.headlines (
    run_id TEXT NOT NULL, benchmark TEXT, slice TEXT, bias_metric TEXT, fair_value DOUBLE,
    useful_benchmark TEXT, useful_slice TEXT, useful_metric TEXT, beside TEXT
);
CREATE TABLE store.strategies (
    run_id TEXT NOT NULL, benchmark TEXT, strategy TEXT, name TEXT, settings JSON
);
CREATE TABLE store.comparisons (
    run_id TEXT NOT NULL, model TEXT, benchmark TEXT, strategy TEXT, slice TEXT, metric TEXT,
    difference DOUBLE, ci_low DOUBLE, ci_high DOUBLE, p_value DOUBLE, verdict TEXT,
    detectable DOUBLE, n BIGINT, baseline TEXT, explanation TEXT
);
CREATE TABLE store.notes (
    run_id TEXT NOT NULL, level TEXT, model TEXT, benchmark TEXT, strategy TEXT, slice TEXT,
    text TEXT
);
CREATE TABLE store.usage (
    run_id TEXT NOT NULL, model TEXT, calls_sent BIGINT, calls_stored BIGINT, calls_failed BIGINT,
    samples_skipped BIGINT, input_tokens BIGINT, output_tokens BIGINT, cost_usd DOUBLE,
    saved_usd DOUBLE
);
CREATE TABLE store.gates (run_id TEXT NOT NULL, gate TEXT, passed BOOLEAN, detail TEXT);
CREATE TABLE store.votes (benchmark TEXT, item TEXT, annotator TEXT, choice TEXT);

CREATE VIEW runs AS FROM store.runs;
COMMENT ON VIEW runs IS 'One row for each run, with its whole configuration and data checksums';

CREATE VIEW calls AS FROM store.calls;
COMMENT ON VIEW calls IS 'One row for each stored request and reply; run_id is the run that paid';

CREATE VIEW answers AS
    SELECT * EXCLUDE (calls), json_extract_string(calls, '$[*].key') AS call_keys
    FROM store.answers;
COMMENT ON VIEW answers IS 'One row for each run, model, strategy and item';

CREATE VIEW answer_calls AS
    SELECT run_id, model, benchmark, strategy, item, unnest(
        calls::STRUCT(key TEXT, stage TEXT, sample INTEGER, round INTEGER)[], recursive := true
    )
    FROM store.answers;
COMMENT ON VIEW answer_calls IS 'One row for each call behind an answer; join calls using (key)';

CREATE VIEW base_questions AS SELECT * EXCLUDE (ballot, sheet) FROM store.base_questions;
COMMENT ON VIEW base_questions IS 'Each item''s base question; one with a problem was not used';

CREATE VIEW exclusions AS FROM store.exclusions;
COMMENT ON VIEW exclusions IS 'Items left out; a NULL model or strategy means all of them';

CREATE VIEW repairs AS FROM store.repairs;
COMMENT ON VIEW repairs IS 'Each change that cleaning made to the data';

CREATE VIEW metrics AS SELECT * EXCLUDE (position) FROM store.metrics;
COMMENT ON VIEW metrics IS 'One row for each figure, as a fraction, with its 95% interval';

CREATE VIEW history AS
    SELECT name, started_at, epoch, status, metrics.* FROM metrics JOIN runs USING (run_id);
COMMENT ON VIEW history IS 'The metrics of all runs, with each run''s name, time and status';

CREATE VIEW comparisons AS FROM store.comparisons;
COMMENT ON VIEW comparisons IS 'Each strategy minus default, on the items that both decided';

CREATE VIEW notes AS FROM store.notes;
COMMENT ON VIEW notes IS 'What to know before trusting a figure; level is warning or note';

CREATE VIEW usage AS FROM store.usage;
COMMENT ON VIEW usage IS 'What each run spent on each model, and what the store saved';

CREATE VIEW gates AS FROM store.gates;
COMMENT ON VIEW gates IS 'The result of each gate of a run';
