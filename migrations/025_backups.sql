-- +goose Up

-- Backups --------------------------------------------------------------------

-- How the daily backup stands. The files themselves are listed from the store.
CREATE TABLE tingting.backups (
    only_row      boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    -- The last one: its file, which key opens it, a digest of what it holds, and the bytes that the database sent.
    made_at       timestamptz,
    name          text NOT NULL DEFAULT '',
    key           text NOT NULL DEFAULT '',
    digest        text NOT NULL DEFAULT '',
    traffic       bigint NOT NULL DEFAULT 0,
    -- When the shop last had nothing that a backup lacks.
    safe_at       timestamptz NOT NULL DEFAULT now(),
    -- On a free plan, the traffic that was spent has used the allowance up to this time.
    spent_until   timestamptz NOT NULL DEFAULT now(),
    -- A try counts as failed from its start, so that one which is killed is known too.
    tried_at      timestamptz,
    failing_since timestamptz,
    problem       text NOT NULL DEFAULT ''
);

INSERT INTO tingting.backups DEFAULT VALUES;

-- Restores -------------------------------------------------------------------

ALTER TABLE tingting.restores
    -- Tells this shop from others. It is made of what every earlier dump holds too.
    ADD shop        text,
    -- The books may lack what happened between this and noticed_at.
    ADD whole_until timestamptz,
    -- The first restore's whole_until. A gateway's list that has never been read is read from there.
    ADD lost_since  timestamptz,
    -- Messages to customers and cancellations wait for the owner.
    ADD held        boolean NOT NULL DEFAULT false,
    ADD resumed_at  timestamptz,
    -- Where ids went on from.
    ADD least_id    bigint NOT NULL DEFAULT 1;

UPDATE tingting.restores SET shop = (SELECT md5(extract(epoch FROM created_at)::text) FROM tingting.people WHERE by_password);
ALTER TABLE tingting.restores ALTER shop SET NOT NULL;

-- Set for an event that has the same id if it happens again in a restored database.
ALTER TABLE tingting.events ADD lasting_id uuid;
CREATE INDEX events_lasting ON tingting.events (lasting_id) WHERE lasting_id IS NOT NULL;

-- A restore from a dump makes new tables, and one from a point in time starts a new
-- timeline. The embedded server says in tingting.folder whether its files were copied.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION tingting.identity() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    tables text := 'tingting.orders'::regclass::oid;
BEGIN
    RETURN concat_ws(' ', tables, (SELECT system_identifier FROM pg_control_system()), left(pg_walfile_name(pg_current_wal_lsn()), 8),
                     current_setting('neon.timeline_id', true), nullif(current_setting('tingting.folder', true), ''));
EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR object_not_in_prerequisite_state THEN
    RETURN tables; -- a host that hides its log must still book money
END $$;

-- Ends every login, invitation and linking code. Serials jump to the clock, past any that a
-- restore has forgotten. The links go first: one that is accepted meanwhile has its login ended.
CREATE FUNCTION tingting.end_logins() RETURNS void LANGUAGE sql AS $$
    UPDATE tingting.people
    SET invite_serial = greatest(invite_serial + 1, clock), telegram_serial = greatest(telegram_serial + 1, clock)
    FROM (SELECT extract(epoch FROM now() - '2025-01-01Z')::integer AS clock) c;
    DELETE FROM tingting.logins;
$$;

-- All that must hold before a restored database is used. Versions go on from the seconds
-- since 2020, and ids from the hundredths, which no shop's counts have kept up with.
CREATE FUNCTION tingting.start_after_restore() RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    seconds numeric := extract(epoch FROM clock_timestamp() - '2020-01-01Z');
BEGIN
    UPDATE tingting.restores
    SET identity = tingting.identity(), noticed_at = clock_timestamp(), least_number = seconds, least_id = seconds * 100, held = true,
        -- What an earlier restore lost is still lacking, until the owner has said otherwise.
        whole_until = CASE WHEN held THEN whole_until ELSE coalesce(greatest(
            whole_until, (SELECT last_at FROM tingting.sweeps), (SELECT max(updated_at) FROM tingting.orders),
            (SELECT created_at FROM tingting.transactions ORDER BY id DESC LIMIT 1)), (SELECT min(created_at) FROM tingting.people)) END;
    UPDATE tingting.restores SET lost_since = least(lost_since, whole_until);
    PERFORM setval(seqrelid, greatest(nextval(seqrelid), least_id))
    FROM tingting.restores, pg_sequence JOIN pg_class c ON c.oid = seqrelid
    WHERE c.relnamespace = 'tingting'::regnamespace AND seqtypid = 'bigint'::regtype;
    -- It may list people who were removed later, so the bot gives nobody a login link either.
    UPDATE tingting.people SET telegram_doubted = true;
    PERFORM tingting.end_logins();
    PERFORM tingting.ensure_task('restore.recover', now(), false);
END $$;

-- Whatever gives out a number, lets a person in or acts by rule calls this first. It returns the least number that a new version may have.
CREATE OR REPLACE FUNCTION tingting.notice_restore() RETURNS integer LANGUAGE plpgsql AS $$
DECLARE
    known tingting.restores;
    this_run text := concat('tingting.orders'::regclass::oid, ' ', extract(epoch FROM pg_postmaster_start_time()));
BEGIN
    SELECT * INTO known FROM tingting.restores;
    IF known.checked_for = this_run THEN
        RETURN known.least_number;
    END IF;
    BEGIN
        UPDATE tingting.restores SET checked_for = this_run WHERE checked_for IS DISTINCT FROM this_run;
        IF (SELECT identity FROM tingting.restores) <> tingting.identity() THEN
            PERFORM tingting.start_after_restore();
        END IF;
    EXCEPTION WHEN read_only_sql_transaction OR disk_full THEN
        NULL; -- the owner must be able to log in and read the alert about that
    END;
    RETURN (SELECT least_number FROM tingting.restores);
END $$;

CREATE FUNCTION tingting.last_restore() RETURNS tingting.restores LANGUAGE plpgsql AS $$
BEGIN
    PERFORM tingting.notice_restore();
    RETURN (SELECT r FROM tingting.restores r);
END $$;

CREATE OR REPLACE FUNCTION tingting.enqueue(kind text, payload jsonb, key text DEFAULT NULL, run_at timestamptz DEFAULT NULL)
RETURNS bigint LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT tingting.notice_restore();
    SELECT task_id FROM tingting.submit_task(kind, payload, key, run_at);
$$;
-- +goose StatementEnd

REVOKE ALL ON FUNCTION tingting.end_logins, tingting.start_after_restore, tingting.last_restore FROM PUBLIC;
