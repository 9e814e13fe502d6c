-- +goose Up

-- Tells a second tap on one callback from a second use of the link.
ALTER TABLE tingting.zalo_used_consent ADD COLUMN code_digest bytea;

CREATE INDEX zalo_new_pair_waiting ON tingting.zalo_new_pair (id) WHERE sealed IS NOT NULL;

-- When an encryption key was first seen to be replaced. Only links from before can be signed with it.
CREATE TABLE tingting.replaced_keys (
    old_key    text NOT NULL, -- fingerprints, which are not secret
    new_key    text NOT NULL,
    noticed_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (old_key, new_key)
);

-- Always empty; see write_refusal.
CREATE TABLE tingting.write_probe (filler integer NOT NULL);

-- Returns the server's words if it cannot store more, or NULL. A full database
-- still takes a row that fits a page it has, so this asks for a new page, and
-- then undoes that.
-- +goose StatementBegin
CREATE FUNCTION tingting.write_refusal() RETURNS text LANGUAGE plpgsql AS $$
BEGIN
    LOCK TABLE tingting.write_probe NOWAIT;
    TRUNCATE tingting.write_probe;
    INSERT INTO tingting.write_probe VALUES (1);
    RAISE no_data_found;
EXCEPTION
    -- It worked, or a backup or another probe holds the table.
    WHEN no_data_found OR lock_not_available THEN RETURN NULL;
    WHEN insufficient_resources OR read_only_sql_transaction OR system_error THEN RETURN SQLERRM;
END $$;
-- +goose StatementEnd

-- An estimate of how long a database that sleeps was awake in each month (UTC).
CREATE TABLE tingting.awake_time (
    month     date PRIMARY KEY,
    minutes   integer NOT NULL,
    last_hour timestamptz NOT NULL
);

-- Takes one sample in each hour, and returns the month's minutes. An hour counts
-- whole if the server was up before the hourly jobs began, and otherwise as the
-- five minutes for which they keep it up.
-- +goose StatementBegin
CREATE FUNCTION tingting.count_awake_time() RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    this_month date := date_trunc('month', now() AT TIME ZONE 'UTC');
    this_hour timestamptz := date_trunc('hour', now() - interval '7 minutes', 'UTC') + interval '7 minutes'; -- when template.yaml runs them
BEGIN
    INSERT INTO tingting.awake_time AS a (month, minutes, last_hour)
    VALUES (this_month, CASE WHEN pg_postmaster_start_time() < this_hour THEN 60 ELSE 5 END, this_hour)
    ON CONFLICT (month) DO UPDATE SET minutes = a.minutes + excluded.minutes, last_hour = excluded.last_hour
    WHERE a.last_hour < excluded.last_hour;
    RETURN (SELECT minutes FROM tingting.awake_time WHERE month = this_month);
EXCEPTION
    WHEN insufficient_resources OR read_only_sql_transaction OR system_error THEN RETURN 0; -- write_refusal says so
END $$;
-- +goose StatementEnd

REVOKE ALL ON FUNCTION tingting.write_refusal, tingting.count_awake_time FROM PUBLIC;
