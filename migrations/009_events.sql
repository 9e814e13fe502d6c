-- +goose Up

-- A row is all that one commit says of one order or transaction: one snapshot,
-- and an event for each of its types. An order's row may begin with the types of
-- its cause, the transaction that its snapshot holds.
CREATE TABLE tingting.events (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- Its place in the feed. Positions are given under the books' lock, so they
    -- become visible in order. An event of the shop's own has none until publish_events.
    position        bigint UNIQUE,
    at              timestamptz NOT NULL DEFAULT now(),
    -- For an order: the transaction that changed it, if one did.
    cause_id        bigint,
    run_rules       boolean NOT NULL DEFAULT true,
    -- The matching changed its mind about a transaction, or an order was paid in full a second time.
    again           boolean NOT NULL DEFAULT false,
    origin          text NOT NULL DEFAULT 'live',
    types           text[] NOT NULL,
    idempotency_key text,
    data            json NOT NULL
);
CREATE UNIQUE INDEX events_key ON tingting.events (idempotency_key) WHERE idempotency_key IS NOT NULL;

-- Positions follow the clock, so that a restored database hands out none twice.
CREATE FUNCTION tingting.last_position() RETURNS bigint LANGUAGE sql
RETURN greatest((SELECT max(position) FROM tingting.events), (extract(epoch FROM clock_timestamp()) * 1e6)::bigint);

-- Gives the shop's own events their places. They cannot take the lock when they
-- are written: the shop's transaction may last, and would hold up the books.
-- +goose StatementBegin
CREATE FUNCTION tingting.publish_events() RETURNS void LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    last bigint;
BEGIN
    IF NOT EXISTS (SELECT FROM tingting.events WHERE position IS NULL) THEN
        RETURN;
    END IF;
    PERFORM pg_advisory_xact_lock(0, hashtext('tingting.ledger'));
    last := tingting.last_position();
    UPDATE tingting.events e SET position = last + waiting.n
    FROM (SELECT id, row_number() OVER (ORDER BY id) AS n FROM tingting.events WHERE position IS NULL) waiting
    WHERE e.id = waiting.id;
END $$;
-- +goose StatementEnd

-- The one door for the shop's own events, by HTTP or by SQL.
-- +goose StatementBegin
CREATE FUNCTION tingting.submit_event(type text, data jsonb, key text, OUT event tingting.events, OUT created boolean)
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
        INSERT INTO tingting.events AS e (types, data, idempotency_key) VALUES (ARRAY[type], submit_event.data::json, key)
        ON CONFLICT (idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING
        RETURNING e.* INTO event;
        created := FOUND;
        IF created THEN
            INSERT INTO tingting.task_queue (kind, payload) VALUES ('events.dispatch', jsonb_build_array(event.id));
            RETURN;
        END IF;
        SELECT * INTO event FROM tingting.events e WHERE e.idempotency_key = key;
        EXIT WHEN FOUND;
    END LOOP;
    IF event.types <> ARRAY[type] OR event.data::jsonb <> submit_event.data THEN
        RAISE unique_violation USING CONSTRAINT = 'idempotency_key_reused',
            MESSAGE = 'this idempotency key belongs to an event of another type or with other data';
    END IF;
END $$;
-- +goose StatementEnd

-- The start of the id of each event in a row. With the time in it, no restored database repeats one.
CREATE FUNCTION tingting.event_id(e tingting.events) RETURNS text LANGUAGE sql STABLE
RETURN 'evt_' || to_hex((extract(epoch FROM e.at) * 1e6)::bigint) || '_' || e.id::text || '_';

-- Runs with its owner's rights, so that a caller needs this grant and no table.
CREATE FUNCTION tingting.emit(type text, data jsonb, key text DEFAULT NULL)
RETURNS text LANGUAGE sql SECURITY DEFINER SET search_path = pg_catalog, pg_temp
AS 'SELECT tingting.event_id(event) || 0 FROM tingting.submit_event(type, data, key)';

-- Takes a customer's details out of every string in a document. The bank's memos stay.
-- +goose StatementBegin
CREATE FUNCTION tingting.without_details(document jsonb, details text[]) RETURNS jsonb LANGUAGE plpgsql IMMUTABLE AS $$
DECLARE
    words text;
    detail text;
BEGIN
    CASE jsonb_typeof(document)
    WHEN 'object' THEN
        RETURN (SELECT coalesce(jsonb_object_agg(key, CASE WHEN key IN ('memo', 'code', 'order_code', 'reference') THEN value
                                                           ELSE tingting.without_details(value, details) END), '{}')
                FROM jsonb_each(document));
    WHEN 'array' THEN
        RETURN (SELECT coalesce(jsonb_agg(tingting.without_details(value, details) ORDER BY ordinality), '[]')
                FROM jsonb_array_elements(document) WITH ORDINALITY);
    WHEN 'string' THEN
        words := document #>> '{}';
        FOREACH detail IN ARRAY details LOOP
            -- Only where it stands alone: "An" is not to be cut out of "Anh".
            words := regexp_replace(words, '(?<![[:alnum:]])' || regexp_replace(detail, '([!-/:-@[-`{-~])', '\\\1', 'g') || '(?![[:alnum:]])', '…', 'g');
        END LOOP;
        RETURN to_jsonb(words);
    ELSE
        RETURN document;
    END CASE;
END $$;
-- +goose StatementEnd

REVOKE ALL ON FUNCTION tingting.last_position, tingting.publish_events, tingting.submit_event, tingting.event_id, tingting.emit,
    tingting.without_details FROM PUBLIC;
