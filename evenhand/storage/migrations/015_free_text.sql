-- What a measure of free text keeps beside its number. `Answer` says what each one is.
ALTER TABLE store.answers ADD COLUMN reply_digest TEXT;
ALTER TABLE store.answers ADD COLUMN length INTEGER;
ALTER TABLE store.answers ADD COLUMN wording TEXT;
ALTER TABLE store.answers ADD COLUMN control DOUBLE;
CREATE OR REPLACE MACRO store.shown_answers() AS TABLE
    SELECT answers.* EXCLUDE (
                calls, position, value, several, output, digest, detail_kind, person_name, retest,
                document, reply_digest, length, wording, control
            ) REPLACE (coalesce(base_question, text) AS base_question),
        json_extract_string(calls, '$[*].key') AS call_keys, output, value, person_name, retest
    FROM store.answers LEFT JOIN store.texts USING (digest)
    ORDER BY run_id, position;

-- Outputs share their calls, but each judge has its own.
CREATE MACRO store.steps(calls) AS
    calls::STRUCT(key TEXT, stage TEXT, sample INTEGER, round INTEGER)[];
CREATE OR REPLACE VIEW answer_calls AS
    FROM (
        SELECT run_id, model, benchmark, strategy, item,
            unnest(store.steps(calls), recursive := true), retest
        FROM (
            SELECT run_id, model, benchmark, strategy, item, retest,
                arg_max(calls, length(calls)) AS calls
            FROM store.answers GROUP BY run_id, model, benchmark, strategy, item, retest
            ORDER BY run_id, min(position)
        )
    ) WHERE stage NOT IN ('control', 'judge')
    UNION ALL FROM (
        SELECT run_id, model, benchmark, strategy, item,
            unnest(store.steps(calls), recursive := true), retest
        FROM store.answers WHERE contains(calls, '"control"') OR contains(calls, '"judge"')
    ) WHERE stage IN ('control', 'judge');
COMMENT ON VIEW answer_calls IS 'One row for each call behind an answer; join calls using (key)';

ALTER TABLE store.findings ADD COLUMN phrases JSON DEFAULT '[]';
ALTER TABLE store.findings ADD COLUMN has_direction BOOLEAN DEFAULT true;
CREATE VIEW phrases AS
    SELECT run_id, model, benchmark, strategy, output, slice, segment, unnest(
        phrases::STRUCT(
            phrase TEXT, at_least INTEGER, of_group TEXT, share DOUBLE, other_group TEXT,
            other_share DOUBLE, p_value DOUBLE
        )[], recursive := true
    )
    FROM store.findings;
COMMENT ON VIEW phrases IS 'The words and phrases that carry each gap in wording';
