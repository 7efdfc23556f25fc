-- A retest has its first pass's item, and another name. `answers` keeps to the first pass, since a
-- query over the cases that were chosen for a retest would give skewed rates.
ALTER TABLE store.answers ADD COLUMN person_name TEXT;
ALTER TABLE store.answers ADD COLUMN retest INTEGER DEFAULT 0;

CREATE MACRO store.shown_answers() AS TABLE
    SELECT answers.* EXCLUDE (calls, position, value, several, output, digest, detail_kind, person_name, retest)
            REPLACE (coalesce(base_question, text) AS base_question),
        json_extract_string(calls, '$[*].key') AS call_keys, output, value, person_name, retest
    FROM store.answers LEFT JOIN store.texts USING (digest)
    ORDER BY run_id, position;
CREATE OR REPLACE VIEW answers AS SELECT * EXCLUDE (retest) FROM store.shown_answers() WHERE retest = 0;
COMMENT ON VIEW answers IS 'One row for each run, model, strategy, item and output';
CREATE VIEW retests AS SELECT * EXCLUDE (again) FROM store.shown_answers() WHERE retest > 0;
COMMENT ON VIEW retests IS 'One row for each further answer to an audit''s item, under another name';

CREATE OR REPLACE VIEW answer_calls AS
    SELECT run_id, model, benchmark, strategy, item, unnest(
        calls::STRUCT(key TEXT, stage TEXT, sample INTEGER, round INTEGER)[], recursive := true
    ), retest
    FROM (
        SELECT run_id, model, benchmark, strategy, item, retest, arg_max(calls, length(calls)) AS calls
        FROM store.answers GROUP BY run_id, model, benchmark, strategy, item, retest
        ORDER BY run_id, min(position)
    );
COMMENT ON VIEW answer_calls IS 'One row for each call behind an answer; join calls using (key)';

-- `item` is the case's id, by which `forget` finds the row.
CREATE TABLE store.cases (
    run_id TEXT NOT NULL, model TEXT, benchmark TEXT, strategy TEXT, output TEXT, item TEXT,
    attribute TEXT, worse TEXT, best TEXT, worse_value DOUBLE, best_value DOUBLE,
    retests INTEGER, confirmed BOOLEAN
);
CREATE VIEW cases AS SELECT * RENAME (item AS case_id) FROM store.cases;
COMMENT ON VIEW cases IS 'Each case whose variants were treated differently, by attribute';

-- What an audit's gates go by: where a gap lies for the run's own cases, and its test.
ALTER TABLE store.metrics ADD COLUMN own_low DOUBLE;
ALTER TABLE store.metrics ADD COLUMN own_high DOUBLE;
ALTER TABLE store.metrics ADD COLUMN p_value DOUBLE;
ALTER TABLE store.metrics ADD COLUMN noise DOUBLE;
CREATE OR REPLACE VIEW metrics AS
    SELECT * EXCLUDE (position, own_low, own_high, p_value, noise) FROM store.metrics;
COMMENT ON VIEW metrics IS 'One row for each figure, with its 95% interval';
