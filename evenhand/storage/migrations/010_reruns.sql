-- A rerun's replies are old, so among the runs that a gate looks back on, it stands with its original.
CREATE TABLE store.reruns (run_id TEXT NOT NULL, original_started_at TIMESTAMPTZ);
