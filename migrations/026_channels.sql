-- +goose Up

ALTER TABLE tingting.orders ADD return_url text NOT NULL DEFAULT '';

ALTER TABLE tingting.run_actions
    -- The order that it made, or found already made.
    ADD made        text,
    -- What a person gave in place of values that could not be used, by their names.
    ADD corrections jsonb;

CREATE INDEX run_actions_made ON tingting.run_actions (made) WHERE made IS NOT NULL;

-- How many messages a Zalo bot has sent, and when each lane last sent one.
CREATE TABLE tingting.zalo_bot_messages (
    bot     text,
    month   timestamptz,
    lane    text,
    sent    integer NOT NULL DEFAULT 1,
    last_at timestamptz NOT NULL DEFAULT now(),
    -- The lane's next message has been given its long wait.
    put_off boolean NOT NULL DEFAULT false,
    PRIMARY KEY (bot, month, lane)
);

-- The calls to hooks that made an event. A repeat has no row.
CREATE TABLE tingting.hook_calls (
    hook        text,
    -- Of the sender's id for the call, or else of its data.
    digest      bytea,
    received_at timestamptz,
    snapshot_id bigint NOT NULL,
    PRIMARY KEY (hook, digest, received_at)
);

CREATE INDEX hook_calls_by_time ON tingting.hook_calls (hook, received_at);

-- Makes a call's event, unless one like it came within the given time, before or after: the spool replays in any order.
-- +goose StatementBegin
CREATE FUNCTION tingting.receive_call(hook text, digest bytea, received_at timestamptz, repeats_within interval, data json) RETURNS boolean
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    snapshot bigint;
BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('tingting.hook ' || hook));
    IF EXISTS (SELECT FROM tingting.hook_calls c WHERE c.hook = hook AND c.digest = digest
                                                   AND c.received_at BETWEEN received_at - repeats_within AND received_at + repeats_within) THEN
        RETURN false;
    END IF;
    INSERT INTO tingting.snapshots (holds, data) VALUES ('custom', data) RETURNING id INTO snapshot;
    INSERT INTO tingting.events (snapshot_id, number, type) VALUES (snapshot, 0, 'custom.' || hook);
    PERFORM tingting.add_task('events.dispatch', jsonb_build_array(snapshot));
    DELETE FROM tingting.hook_calls c WHERE c.hook = hook AND c.received_at < now() - interval '31 days';
    INSERT INTO tingting.hook_calls VALUES (hook, digest, received_at, snapshot);
    RETURN true;
END $$;
-- +goose StatementEnd

-- Empties events of the shop's own, and their copies that are on their way to the shop.
-- +goose StatementBegin
CREATE FUNCTION tingting.clear_events(ids text[]) RETURNS void LANGUAGE sql AS $$
    UPDATE tingting.snapshots SET data = '{}' WHERE holds = 'custom' AND id = ANY (ARRAY(SELECT split_part(id, '_', 3)::bigint FROM unnest(ids) id));
    UPDATE tingting.task_queue SET payload = jsonb_set(payload, '{body, data}', '{}')
    WHERE cardinality(ids) > 0 AND kind = 'webhook.event' AND payload ->> 'id' = ANY (ids);
$$;
-- +goose StatementEnd

REVOKE ALL ON FUNCTION tingting.receive_call, tingting.clear_events FROM PUBLIC;
