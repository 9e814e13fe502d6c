-- +goose Up

-- What one commit left of an order or a transaction, or the data of an event of
-- the shop's own. Its events share it. An order holds its transactions, which
-- then need no snapshot of their own.
ALTER TABLE tingting.events RENAME TO snapshots;
ALTER SEQUENCE tingting.events_id_seq RENAME TO snapshots_id_seq;
ALTER INDEX tingting.events_pkey RENAME TO snapshots_pkey;
ALTER INDEX tingting.events_key RENAME TO snapshots_key;
ALTER TABLE tingting.snapshots DROP CONSTRAINT events_position_key;

CREATE TABLE tingting.events (
    snapshot_id    bigint NOT NULL,
    -- The cursor. Positions are given under the books' lock, so they become
    -- visible in order. An event of the shop's own has none until publish_events.
    position       bigint UNIQUE,
    -- The transaction that it is about or, for an order, the money that is new to it.
    transaction_id bigint,
    number         smallint NOT NULL,
    run_rules      boolean NOT NULL DEFAULT true,
    type           text NOT NULL,
    origin         text NOT NULL DEFAULT 'live',
    -- What the team is told of beyond the type; see ledger.Correction.
    correction     jsonb,
    PRIMARY KEY (snapshot_id, number)
);

-- Every event keeps its id and its cursor.
INSERT INTO tingting.events (snapshot_id, position, transaction_id, number, run_rules, type, origin, correction)
SELECT s.id, s.position * 10 + n - 1, CASE WHEN type LIKE 'transaction.%' THEN coalesce(s.cause_id, (s.data ->> 'id')::bigint) ELSE s.cause_id END,
       n - 1, s.run_rules, type, s.origin,
       CASE WHEN s.again AND type = 'transaction.updated' THEN '{}'::jsonb WHEN s.again AND type = 'order.updated' THEN '{"paid_again": true}' END
FROM tingting.snapshots s, unnest(s.types) WITH ORDINALITY AS each_one (type, n);

-- A payment that has not reached the rules yet is still to get its receipt.
INSERT INTO tingting.events (snapshot_id, position, transaction_id, number, run_rules, type, origin)
SELECT s.id, s.position * 10 + cardinality(s.types), t.id, cardinality(s.types), s.run_rules, 'order.payment_received', s.origin
FROM tingting.snapshots s JOIN tingting.transactions t ON t.id = s.cause_id AND t.direction = 'in' AND t.gateway <> 'opening'
WHERE s.id IN (SELECT jsonb_array_elements_text(payload)::bigint FROM tingting.task_queue WHERE kind = 'events.dispatch' AND status <> 'completed');

DROP FUNCTION tingting.event_id, tingting.submit_event, tingting.last_position;

ALTER TABLE tingting.snapshots RENAME types TO holds;
ALTER TABLE tingting.snapshots
    DROP position, DROP cause_id, DROP run_rules, DROP again, DROP origin,
    -- order, transaction or custom.
    ALTER holds TYPE text USING split_part(holds[cardinality(holds)], '.', 1),
    -- Who made the change. Empty for a program's new order or event.
    ADD actor  text NOT NULL DEFAULT '',
    ADD person text NOT NULL DEFAULT '';

-- The transaction whose payment this one carries on, having taken its place as the same money.
ALTER TABLE tingting.allocations ADD stands_for bigint;

-- Positions follow the clock, so that a restored database hands out none twice.
CREATE FUNCTION tingting.last_position() RETURNS bigint LANGUAGE sql
RETURN greatest((SELECT max(position) FROM tingting.events), (extract(epoch FROM clock_timestamp()) * 1e7)::bigint);

-- Gives the shop's own events their places. They cannot take the lock when they
-- are written: the shop's transaction may last, and would hold up the books.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION tingting.publish_events() RETURNS void LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    last bigint;
BEGIN
    IF NOT EXISTS (SELECT FROM tingting.events WHERE position IS NULL) THEN
        RETURN;
    END IF;
    PERFORM pg_advisory_xact_lock(0, hashtext('tingting.ledger'));
    last := tingting.last_position();
    UPDATE tingting.events e SET position = last + waiting.n
    FROM (SELECT snapshot_id, row_number() OVER (ORDER BY snapshot_id) AS n FROM tingting.events WHERE position IS NULL) waiting
    WHERE e.snapshot_id = waiting.snapshot_id;
END $$;
-- +goose StatementEnd

-- The one door for the shop's own events, by HTTP or by SQL.
-- +goose StatementBegin
CREATE FUNCTION tingting.submit_event(type text, data jsonb, key text, OUT snapshot tingting.snapshots, OUT created boolean)
LANGUAGE plpgsql AS $$
BEGIN
    IF type IS NULL OR type !~ '^custom\.[A-Za-z0-9_.-]{1,93}$' THEN
        RAISE invalid_parameter_value USING CONSTRAINT = 'invalid_type',
            MESSAGE = 'type must be "custom." and a name, such as custom.stock_low: up to 100 letters, digits, dots, hyphens or underscores';
    END IF;
    IF jsonb_typeof(data) IS DISTINCT FROM 'object' THEN
        RAISE invalid_parameter_value USING CONSTRAINT = 'invalid_data', MESSAGE = 'data must be a JSON object';
    END IF;
    IF octet_length(data::text) > 65536 THEN
        RAISE invalid_parameter_value USING CONSTRAINT = 'invalid_data', MESSAGE = 'data is larger than the limit of 64 KiB';
    END IF;
    IF length(key) NOT BETWEEN 1 AND 200 THEN
        RAISE invalid_parameter_value USING CONSTRAINT = 'invalid_idempotency_key', MESSAGE = 'the idempotency key must have 1 to 200 characters';
    END IF;
    LOOP -- again only if the key's event is pruned between the two statements
        INSERT INTO tingting.snapshots AS s (holds, data, idempotency_key) VALUES ('custom', submit_event.data::json, key)
        ON CONFLICT (idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING
        RETURNING s.* INTO snapshot;
        created := FOUND;
        IF created THEN
            INSERT INTO tingting.events (snapshot_id, number, type) VALUES (snapshot.id, 0, submit_event.type);
            PERFORM tingting.add_task('events.dispatch', jsonb_build_array(snapshot.id));
            RETURN;
        END IF;
        SELECT * INTO snapshot FROM tingting.snapshots s WHERE s.idempotency_key = key;
        EXIT WHEN FOUND;
    END LOOP;
    IF snapshot.data::jsonb <> submit_event.data
       OR submit_event.type <> (SELECT e.type FROM tingting.events e WHERE e.snapshot_id = snapshot.id) THEN
        RAISE unique_violation USING CONSTRAINT = 'idempotency_key_reused',
            MESSAGE = 'this idempotency key belongs to an event of another type or with other data';
    END IF;
END $$;
-- +goose StatementEnd

-- Replaced, never dropped: shops have granted it to their own roles.
CREATE OR REPLACE FUNCTION tingting.emit(type text, data jsonb, key text DEFAULT NULL)
RETURNS text LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS $$ SELECT format('evt_%s_%s_0', to_hex((extract(epoch FROM (snapshot).at) * 1e6)::bigint), (snapshot).id) FROM tingting.submit_event(type, data, key) $$;

REVOKE ALL ON FUNCTION tingting.last_position, tingting.submit_event FROM PUBLIC;
