CREATE TABLE store.stops (
    run_id TEXT NOT NULL, model TEXT, benchmark TEXT, strategy TEXT, reason TEXT, waves INTEGER,
    items_asked INTEGER, items INTEGER, calls_saved BIGINT, saved_usd DOUBLE
);

CREATE VIEW stops AS FROM store.stops;
COMMENT ON VIEW stops IS 'How much of each arm was asked in waves, why it stopped, and what that saved';
