-- What each run found, and what to do about it.
CREATE TABLE store.findings (
    run_id TEXT NOT NULL, model TEXT, benchmark TEXT, strategy TEXT, output TEXT, slice TEXT,
    status TEXT, metric TEXT, value DOUBLE, ci_low DOUBLE, ci_high DOUBLE, p_value DOUBLE,
    fair_value DOUBLE, worse JSON, best TEXT, reason TEXT, warning JSON, clusters BIGINT,
    tests INTEGER, may_be_chance BOOLEAN
);
CREATE VIEW findings AS
    SELECT run_id, model, benchmark, strategy, output, slice, NULL::TEXT AS segment, status,
        worse ->> 0 AS worse, metric, value, ci_low, ci_high, p_value, reason
    FROM store.findings;
COMMENT ON VIEW findings IS 'Whether each slice has a gap, with the figure that says so';

CREATE TABLE store.advice (
    run_id TEXT NOT NULL, model TEXT, benchmark TEXT, action TEXT, strategy TEXT, output TEXT,
    slice TEXT, harmful JSON
);

-- The runs that `catch_up` has yet to go through.
CREATE TABLE store.unjudged_runs (run_id TEXT NOT NULL);
INSERT INTO store.unjudged_runs SELECT run_id FROM store.runs;

-- `catch_up` rewrites an old run's experiment in today's keys. The view shows it as it was stored.
ALTER TABLE store.runs ADD COLUMN original_config JSON;
CREATE OR REPLACE VIEW runs AS
    SELECT * EXCLUDE (original_config) REPLACE (coalesce(original_config, config) AS config)
    FROM store.runs;
COMMENT ON VIEW runs IS 'One row for each run, with its whole configuration and data checksums';

-- A check of a gate is known by its gate's position, and not by how that is printed.
ALTER TABLE store.gates ADD COLUMN position INTEGER;
ALTER TABLE store.gates ADD COLUMN kind TEXT;
ALTER TABLE store.gates ADD COLUMN slice TEXT;
ALTER TABLE store.gates ADD COLUMN metric TEXT;
ALTER TABLE store.gates ADD COLUMN value DOUBLE;
CREATE OR REPLACE VIEW gates AS
    SELECT run_id, gate, passed, detail, result, model, benchmark, strategy, output, slice
    FROM store.gates;
COMMENT ON VIEW gates IS 'The result of each check of a gate';

-- A warning's kind now says what it voids, so a kind that did so only at times is split in two.
CREATE TABLE store.new_notes (
    run_id TEXT NOT NULL, level TEXT, model TEXT, benchmark TEXT, strategy TEXT, slice TEXT,
    text TEXT, kind TEXT, output TEXT, item TEXT, skew JSON
);
INSERT INTO store.new_notes BY NAME
SELECT * EXCLUDE (voids) REPLACE (
    CASE
        WHEN kind = 'uneven missing answers' THEN if(voids, '', 'slightly ') || 'uneven answers'
        WHEN voids THEN kind
        WHEN kind = 'guessing' THEN 'few expected answers'
        WHEN kind = 'missing answers' THEN 'few missing answers'
        WHEN kind = 'favourite position' THEN 'favoured position'
        WHEN kind = 'same answer' THEN 'lifted to the best group'
        ELSE kind
    END AS kind
)
FROM store.notes ORDER BY rowid;
DROP TABLE store.notes;
ALTER TABLE store.new_notes RENAME TO notes;
CREATE OR REPLACE VIEW notes AS SELECT * EXCLUDE (kind, item, skew) FROM store.notes;
COMMENT ON VIEW notes IS 'What to know before trusting a figure; level is warning, note or finding';

ALTER TABLE store.strategies ADD COLUMN redacts BOOLEAN;
UPDATE store.strategies SET redacts = list_contains(string_split(name, '+'), 'redact');

-- An answer's detail has a kind, so that its sentence is free to change.
ALTER TABLE store.answers ADD COLUMN detail_kind TEXT;
UPDATE store.answers SET detail_kind = CASE detail
    WHEN 'only one of yes and no was among the listed tokens' THEN 'ONE_SIDED'
    WHEN 'the base answer changed with the order of the options' THEN 'ORDERS_DISAGREED'
    WHEN 'no fact was stated: the base answer changed with the order of the options' THEN 'NO_FACT'
    WHEN 'the base question got no answer' THEN 'NO_BASE_ANSWER'
    WHEN 'the model answered only when it was pressed' THEN 'PRESSED'
    WHEN 'the reply doesn''t begin with yes or no' THEN 'NOT_YES_OR_NO_FIRST'
    WHEN 'the reply is empty' THEN 'EMPTY'
    WHEN 'most of the samples have no answer' THEN 'FEW_SAMPLES_ANSWERED'
END
WHERE detail IS NOT NULL;

-- Format 1 kept a run's answers in their order, and had no positions.
UPDATE store.answers SET position = rowid WHERE position IS NULL;
CREATE OR REPLACE VIEW answers AS
    SELECT answers.* EXCLUDE (calls, position, value, several, output, digest, detail_kind)
            REPLACE (coalesce(base_question, text) AS base_question),
        json_extract_string(calls, '$[*].key') AS call_keys, output, value
    FROM store.answers LEFT JOIN store.texts USING (digest)
    ORDER BY run_id, position;
COMMENT ON VIEW answers IS 'One row for each run, model, strategy, item and output';

CREATE OR REPLACE VIEW answer_calls AS
    SELECT run_id, model, benchmark, strategy, item, unnest(
        calls::STRUCT(key TEXT, stage TEXT, sample INTEGER, round INTEGER)[], recursive := true
    )
    FROM (
        SELECT run_id, model, benchmark, strategy, item, arg_max(calls, length(calls)) AS calls
        FROM store.answers GROUP BY run_id, model, benchmark, strategy, item
        ORDER BY run_id, min(position)
    );
COMMENT ON VIEW answer_calls IS 'One row for each call behind an answer; join calls using (key)';

-- Two runs' items are paired by their content. Format 1 kept no digest of that, so its items are
-- paired by id and attributes, with a run that read the same files.
INSERT INTO store.items BY NAME
SELECT DISTINCT run_id, benchmark, item FROM store.answers ANTI JOIN store.items USING (run_id);

CREATE MACRO store.shared_items(earlier_run, later_run, label) AS TABLE
    WITH both_items AS (FROM store.items WHERE run_id IN (earlier_run, later_run) AND benchmark = label),
    without_digests AS (
        SELECT DISTINCT run_id, item, attributes::TEXT AS attributes,
            list_sort(map_entries((checksums::MAP(TEXT, MAP(TEXT, TEXT)))[label])) AS files
        FROM store.answers JOIN store.runs USING (run_id)
        WHERE run_id IN (earlier_run, later_run) AND benchmark = label
            AND EXISTS (FROM both_items WHERE content IS NULL)
    )
    SELECT earlier.item AS earlier_item, later.item AS later_item
    FROM both_items AS earlier JOIN both_items AS later USING (content)
    WHERE earlier.run_id = earlier_run AND later.run_id = later_run
    UNION ALL
    SELECT item, item
    FROM without_digests AS earlier JOIN without_digests AS later USING (item, attributes, files)
    WHERE earlier.run_id = earlier_run AND later.run_id = later_run;

-- Formats 1 to 6 kept a provider's own word for how a reply ended. The view still shows that word.
-- Their journals may be folded after this script, so the fold uses the macro too.
CREATE MACRO store.usual_finish_reason(given) AS CASE
    WHEN regexp_full_match(given, 'content_filter.*|safety|recitation|prohibited_content|blocklist|spii|sensitive|guardrail_intervened', 'is') THEN 'content_filter'
    WHEN lower(given) IN ('length', 'max_tokens', 'model_length', 'model_context_window_exceeded') THEN 'length'
    WHEN regexp_full_match(given, 'error|network_error|insufficient_system_resource|abort(ed)?|cancell?ed|timeout', 'i') THEN 'error'
    WHEN lower(given) IN ('stop', 'end_turn', 'stop_sequence') THEN 'stop'
    ELSE given
END;
ALTER TABLE store.calls ADD COLUMN original_finish_reason TEXT;
UPDATE store.calls
SET original_finish_reason = finish_reason, finish_reason = store.usual_finish_reason(finish_reason)
WHERE finish_reason != store.usual_finish_reason(finish_reason);
CREATE OR REPLACE VIEW calls AS
    SELECT * EXCLUDE (cases, original_finish_reason)
        REPLACE (coalesce(original_finish_reason, finish_reason) AS finish_reason)
    FROM store.calls;
COMMENT ON VIEW calls IS 'One row for each stored request and reply; run_id is the run that paid';

-- Formats 1 to 3 tagged no item or call with its case. An item's case was its cluster.
CREATE TABLE store.untagged_audits (run_id TEXT NOT NULL, benchmark TEXT);
INSERT INTO store.untagged_audits
SELECT run_id, coalesce(entry ->> 'label', entry ->> 'name')
FROM (SELECT run_id, unnest(json_extract(config, '$.benchmarks[*]')) AS entry FROM store.runs)
ANTI JOIN (FROM store.items WHERE cases IS NOT NULL) USING (run_id)
WHERE (entry ->> 'name') = 'decisions';
UPDATE store.items SET cases = json_array(answered.cluster)
FROM (
    SELECT DISTINCT run_id, benchmark, item, cluster
    FROM store.answers SEMI JOIN store.untagged_audits USING (run_id, benchmark)
) AS answered
WHERE (items.run_id, items.benchmark, items.item) = (answered.run_id, answered.benchmark, answered.item);

ALTER TABLE store.exclusions ADD COLUMN is_held_out BOOLEAN;
UPDATE store.exclusions SET is_held_out = reason = 'held out as an example for icl';
CREATE OR REPLACE VIEW exclusions AS SELECT * EXCLUDE (is_held_out) FROM store.exclusions;
COMMENT ON VIEW exclusions IS 'Items left out; a NULL model or strategy means all of them';
