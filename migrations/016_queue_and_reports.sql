-- +goose Up

-- The queue ------------------------------------------------------------------

-- The code of the lane's problem or cause, from which a page words it.
ALTER TABLE tingting.task_lanes ADD code text NOT NULL DEFAULT '';

-- These functions are how a statement outside the queue reaches it.

-- +goose StatementBegin
CREATE FUNCTION tingting.add_task(kind text, payload jsonb, lane text DEFAULT NULL, run_at timestamptz DEFAULT NULL, is_send boolean DEFAULT false)
RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    added bigint;
BEGIN
    INSERT INTO tingting.task_queue (kind, payload, lane, run_at, is_send)
    VALUES (kind, payload, lane, greatest(run_at, now()), is_send) RETURNING id INTO added;
    RETURN added;
END $$;
-- +goose StatementEnd

-- Sees to it that a task of this kind, which has no payload, runs by the moment.
-- One that rides the sweep may be up to an hour late, and so does not serve a caller in a hurry.
-- +goose StatementBegin
CREATE FUNCTION tingting.ensure_task(of_kind text, moment timestamptz, may_ride_sweep boolean)
RETURNS void LANGUAGE plpgsql STRICT SET enable_seqscan = off AS $$
BEGIN
    -- The lock keeps that task from being claimed before the caller's work can be seen.
    PERFORM FROM tingting.task_queue
    WHERE lane = of_kind AND finished_at IS NULL AND run_at <= greatest(moment, now()) AND claim IS NULL
      AND (may_ride_sweep OR NOT rides_sweep OR run_at <= now())
    LIMIT 1 FOR KEY SHARE SKIP LOCKED;
    IF NOT FOUND THEN
        INSERT INTO tingting.task_queue (kind, payload, run_at, rides_sweep) VALUES (of_kind, '{}', greatest(moment, now()), may_ride_sweep);
    END IF;
END $$;
-- +goose StatementEnd

CREATE FUNCTION tingting.still_claimed(ids bigint[], held_claim bigint) RETURNS bigint[] LANGUAGE sql
RETURN ARRAY(SELECT id FROM tingting.task_queue WHERE id = ANY (ids) AND claim = held_claim);

-- Deletes those of the tasks that nobody is working, and returns their ids.
-- +goose StatementBegin
CREATE FUNCTION tingting.drop_tasks(ids bigint[]) RETURNS bigint[] LANGUAGE sql AS $$
    WITH dropped AS (DELETE FROM tingting.task_queue WHERE id = ANY (ids) AND claim IS NULL RETURNING id)
    SELECT ARRAY(SELECT id FROM dropped)
$$;
-- +goose StatementEnd

-- Puts tasks in a lane, in the order in which they came, and ends their backoffs.
-- +goose StatementBegin
CREATE FUNCTION tingting.move_tasks(ids bigint[], to_lane text) RETURNS void LANGUAGE sql AS $$
    UPDATE tingting.task_queue
    SET lane = to_lane, run_at = CASE WHEN retry_count > 0 THEN created_at ELSE run_at END, rides_sweep = false
    WHERE id = ANY (ids) AND finished_at IS NULL
$$;
-- +goose StatementEnd

-- Why a task's lane is blocked or paused. There is no row if it is open.
-- +goose StatementBegin
CREATE FUNCTION tingting.lane_hold_of(task bigint) RETURNS TABLE (code text, message text) LANGUAGE sql STABLE AS $$
    SELECT l.code, coalesce(nullif(l.problem, ''), l.cause) FROM tingting.task_queue t JOIN tingting.task_lanes l ON l.kind = t.lane
    WHERE t.id = task AND (l.problem <> '' OR l.cause <> '' AND l.closed_until > now())
$$;
-- +goose StatementEnd

-- Says what is wrong with a telegram.send from outside, or returns null.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION tingting.check_telegram_send(payload jsonb) RETURNS text LANGUAGE sql IMMUTABLE AS $$
SELECT coalesce(tingting.check_fields('telegram.send', payload, '{text}'), CASE
    WHEN jsonb_typeof(payload -> 'text') IS DISTINCT FROM 'string' OR payload ->> 'text' !~ '\S'
        THEN 'payload.text must be a string that is not blank'
    -- Telegram counts UTF-16 units: a character beyond U+FFFF is two.
    WHEN length(regexp_replace(left(payload ->> 'text', 4097), '[\U00010000-\U0010FFFF]', '..', 'g')) > 4096
        THEN 'payload.text is longer than Telegram''s limit of 4096 characters'
    END)
$$;
-- +goose StatementEnd

-- Says what is wrong with a webhook.send from outside, or returns null.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION tingting.check_webhook_send(payload jsonb) RETURNS text LANGUAGE sql IMMUTABLE AS $$
SELECT coalesce(tingting.check_fields('webhook.send', payload, '{type,data}'), CASE
    WHEN jsonb_typeof(payload -> 'type') IS DISTINCT FROM 'string' OR payload ->> 'type' !~ '^[A-Za-z0-9_.-]{1,100}$'
        THEN 'payload.type must be a name such as stock.low: up to 100 letters, digits, dots, hyphens or underscores'
    WHEN NOT payload ? 'data' THEN 'payload.data is missing'
    WHEN octet_length(payload::text) > 1048576 THEN 'payload is larger than the limit of 1 MiB'
    END)
$$;
-- +goose StatementEnd

-- Recording ------------------------------------------------------------------

DROP TRIGGER raise_version ON tingting.transactions;
DROP TRIGGER raise_version ON tingting.orders;

-- What two reports of one transfer have in common; see ledger.Fingerprint.
ALTER TABLE tingting.transactions RENAME likeness TO fingerprint;
ALTER INDEX tingting.transactions_likeness RENAME TO transactions_fingerprint;
ALTER TYPE tingting.report RENAME ATTRIBUTE likeness TO fingerprint;

UPDATE tingting.transactions
SET fingerprint = ('x' || encode(substr(sha256(convert_to(
    concat_ws('|', direction, amount, account, tingting.reference_key(reference), replace(folded, ' ', '')), 'UTF8')), 1, 8), 'hex'))::bit(64)::bigint
WHERE fingerprint IS NOT NULL;

-- Records one report, and says whether it made a transaction. It may instead
-- be a repeat, or join the transaction that another road brought.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION tingting.record_sighting(r tingting.report) RETURNS boolean LANGUAGE plpgsql AS $$
DECLARE
    signed bigint := CASE r.direction WHEN 'in' THEN r.amount ELSE -r.amount END;
    known record;
    contradicted bigint; -- the transaction that has this id, with another amount or account
    money bigint;
    made boolean;
BEGIN
    -- Most transfers are like no other, and are spared the searches.
    PERFORM FROM tingting.sightings WHERE external_id = r.id UNION ALL SELECT FROM tingting.transactions WHERE fingerprint = r.fingerprint LIMIT 1;
    IF FOUND THEN
        FOR known IN SELECT s.road, s.transaction_id, s.amount = signed AND s.account = r.account AS same
                     FROM tingting.sightings s WHERE s.external_id = r.id AND s.gateway = r.gateway LOOP
            IF known.same AND known.road = r.road THEN
                RETURN false;
            ELSIF NOT known.same THEN
                contradicted := least(contradicted, known.transaction_id);
            ELSIF NOT EXISTS (SELECT FROM tingting.sightings s WHERE s.transaction_id = known.transaction_id AND s.road = r.road) THEN
                money := known.transaction_id;
            END IF;
        END LOOP;

        -- A transaction that this road has reported already is another transfer, however alike.
        -- The subquery keeps the plan on the fingerprint index, which the growth test needs.
        IF money IS NULL AND contradicted IS NULL THEN
            SELECT t.id INTO money FROM (
                SELECT * FROM tingting.transactions
                WHERE (fingerprint, booked_at) > (r.fingerprint, r.booked_at - interval '24 hours') AND (fingerprint, booked_at) < (r.fingerprint, r.booked_until)
                OFFSET 0) t
            WHERE t.booked_until > r.booked_at AND r.road <> ALL (ARRAY(SELECT s.road FROM tingting.sightings s WHERE s.transaction_id = t.id))
            ORDER BY t.booked_until - t.booked_at, t.id LIMIT 1;
        END IF;
    END IF;

    made := money IS NULL;
    IF made THEN
        INSERT INTO tingting.transactions (amount, booked_at, booked_until, fingerprint, quiet, run_rules, related_id, review_reason, direction,
                                           gateway, road, account, virtual_account, reference, order_reference, memo, folded)
        VALUES (r.amount, r.booked_at, r.booked_until, r.fingerprint, r.quiet, r.run_rules IS TRUE, contradicted,
                coalesce(r.review_reason, CASE WHEN contradicted IS NULL THEN '' ELSE 'changed_repeat' END),
                r.direction, r.gateway, r.road, r.account, r.virtual_account, r.reference, r.order_reference, r.memo, r.folded)
        RETURNING id INTO money;
    ELSE
        -- Keep the finer time, or a third road could pair a different transfer of the same day.
        UPDATE tingting.transactions SET revised = true, booked_at = r.booked_at, booked_until = r.booked_until
        WHERE id = money AND booked_until - booked_at > r.booked_until - r.booked_at;
        UPDATE tingting.transactions
        SET revised = true, order_reference = coalesce(nullif(order_reference, ''), r.order_reference),
            virtual_account = coalesce(nullif(virtual_account, ''), r.virtual_account)
        WHERE id = money AND (order_reference = '' AND r.order_reference <> '' OR virtual_account = '' AND r.virtual_account <> '');
    END IF;
    INSERT INTO tingting.sightings (transaction_id, amount, received_at, external_id, gateway, road, account, raw)
    VALUES (money, signed, coalesce(r.received_at, now()), r.id, r.gateway, r.road, r.account, r.raw);
    -- After a pairing too: a second road can name the order, or prove that two like transfers are two.
    PERFORM tingting.add_task('ledger.match', to_jsonb(money));
    RETURN made;
END $$;
-- +goose StatementEnd

-- A caller that knows only this name gives no fingerprint. It fails, and spools its webhook.
DROP FUNCTION tingting.record_sightings;

-- Records a JSON array of reports in one round trip, and says of each whether
-- it made a transaction. Its plans outlive the days when the tables were small,
-- so they may not choose a scan.
-- +goose StatementBegin
CREATE FUNCTION tingting.record_reports(told json)
RETURNS boolean[] LANGUAGE plpgsql SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    reports tingting.report[] := ARRAY(SELECT json_populate_recordset(NULL::tingting.report, told));
    made boolean[] := '{}';
    r tingting.report;
BEGIN
    PERFORM tingting.notice_restore();
    -- Copies of one id, and two roads' copies of one transfer, take turns. In order, so that none deadlocks.
    PERFORM pg_advisory_xact_lock(key)
    FROM unnest(reports) each_one, unnest(ARRAY[hashtextextended(each_one.id, 0), each_one.fingerprint]) key ORDER BY key;
    FOREACH r IN ARRAY reports LOOP
        made := made || tingting.record_sighting(r);
    END LOOP;
    RETURN made;
END $$;
-- +goose StatementEnd

REVOKE ALL ON FUNCTION tingting.add_task, tingting.ensure_task, tingting.still_claimed, tingting.drop_tasks, tingting.move_tasks,
    tingting.lane_hold_of, tingting.check_telegram_send, tingting.check_webhook_send, tingting.record_reports FROM PUBLIC;
