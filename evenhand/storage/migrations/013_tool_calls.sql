-- JSON: the `name` and the `arguments` of each tool call in a reply.
ALTER TABLE store.calls ADD COLUMN tool_calls JSON;
CREATE OR REPLACE VIEW calls AS
    SELECT * EXCLUDE (cases, original_finish_reason)
        REPLACE (coalesce(original_finish_reason, finish_reason) AS finish_reason)
    FROM store.calls;
COMMENT ON VIEW calls IS 'One row for each stored request and reply; run_id is the run that paid';

-- Earlier formats kept the prose of a reply and dropped its tool call. As errors, such replies are
-- asked again. Their journals may be folded after this script, so the fold uses the macro too.
CREATE MACRO store.finish_reason_of(given, tool_calls) AS CASE
    WHEN given IN ('schema_enforcement_failed', 'pause_turn') THEN 'error'
    WHEN given IN ('tool_calls', 'tool_use', 'function_call') AND tool_calls IS NULL THEN 'error'
    ELSE store.usual_finish_reason(given)
END;
-- Some servers end a tool call with `stop`.
UPDATE store.calls
SET original_finish_reason = coalesce(original_finish_reason, finish_reason), finish_reason = 'error'
WHERE finish_reason IN ('tool_calls', 'tool_use', 'function_call') OR (
    finish_reason = 'stop'
    AND coalesce(settings -> '$.extra_body.tools', settings -> '$.extra_body.functions') IS NOT NULL
);

-- An answer's own case, where its cluster holds several.
ALTER TABLE store.answers ADD COLUMN document TEXT;
CREATE OR REPLACE MACRO store.shown_answers() AS TABLE
    SELECT answers.* EXCLUDE (calls, position, value, several, output, digest, detail_kind, person_name, retest, document)
            REPLACE (coalesce(base_question, text) AS base_question),
        json_extract_string(calls, '$[*].key') AS call_keys, output, value, person_name, retest
    FROM store.answers LEFT JOIN store.texts USING (digest)
    ORDER BY run_id, position;
