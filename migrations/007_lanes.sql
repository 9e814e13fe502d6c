-- +goose Up

ALTER TABLE tingting.task_queue
    -- The task's destination: one chat, one endpoint, one spreadsheet.
    ADD COLUMN lane       text,
    -- What the destination said when it took the task.
    ADD COLUMN answer     text,
    -- Whether a person may cancel it. Only a send can be cancelled.
    ADD COLUMN is_send    boolean NOT NULL DEFAULT false,
    -- Whether it stays for 30 days after it completes.
    ADD COLUMN keep       boolean NOT NULL DEFAULT true,
    -- From this retry_count on, it skips its backoff when its destination is back.
    ADD COLUMN hurry_from integer NOT NULL DEFAULT 1;

DROP INDEX tingting.task_queue_open;
UPDATE tingting.task_queue SET lane = kind, is_send = kind IN ('telegram.send', 'webhook.send');
ALTER TABLE tingting.task_queue ALTER lane SET NOT NULL;

CREATE INDEX task_queue_open ON tingting.task_queue (lane, run_at, id) WHERE finished_at IS NULL;
CREATE INDEX task_queue_settled ON tingting.task_queue (finished_at)
    WHERE finished_at IS NOT NULL AND (errors IS NULL OR cancelled);
CREATE INDEX task_queue_cancelled ON tingting.task_queue (id) WHERE cancelled;

-- An INSERT needs only a kind and a payload.
-- +goose StatementBegin
CREATE FUNCTION tingting.fill_task() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    from_outside boolean := NEW.kind IN ('telegram.send', 'webhook.send');
BEGIN
    NEW.lane := coalesce(NEW.lane, NEW.kind);
    NEW.is_send := NEW.is_send OR from_outside;
    NEW.keep := NEW.idempotency_key IS NOT NULL OR from_outside;
    -- A wake for each timer would keep a serverless database up all day.
    NEW.rides_sweep := NEW.rides_sweep OR NEW.run_at > now() + interval '1 hour';
    RETURN NEW;
END $$;
-- +goose StatementEnd
CREATE TRIGGER fill BEFORE INSERT ON tingting.task_queue FOR EACH ROW EXECUTE FUNCTION tingting.fill_task();

COMMENT ON COLUMN tingting.task_lanes.kind IS 'The name of the lane, as in task_queue.lane.';
ALTER TABLE tingting.task_lanes
    -- The one drainer that stays for a short pause or a near retry.
    ADD COLUMN last_owner bigint,
    -- Why the lane is paused, when it needs no person: a 429, or no answer.
    ADD COLUMN cause      text NOT NULL DEFAULT '';

-- The functions below run at every step of a drainer, and a function keeps its
-- plans. They are held to their indexes because a queue goes from empty to huge
-- faster than its statistics change, and a plan made for an empty queue would
-- read or sort the whole backlog at every claim.

-- The lanes that have an unfinished task, at one index probe each. It probes a
-- lane's newest end, since the entries of finished tasks pile up at the oldest until a vacuum.
-- +goose StatementBegin
CREATE FUNCTION tingting.lanes_in_use() RETURNS SETOF text LANGUAGE plpgsql STABLE
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off AS $$
DECLARE
    name text := (SELECT lane FROM tingting.task_queue WHERE finished_at IS NULL ORDER BY lane DESC LIMIT 1);
BEGIN
    WHILE name IS NOT NULL LOOP
        RETURN NEXT name;
        name := (SELECT lane FROM tingting.task_queue WHERE finished_at IS NULL AND lane < name ORDER BY lane DESC LIMIT 1);
    END LOOP;
END $$;
-- +goose StatementEnd

-- Claims the oldest due tasks of one lane and kind. A task whose lease has run
-- out is due again, with its worker's death counted. A batch ends early once it
-- holds a megabyte, so that large payloads do not fill the drainer's memory.
-- A caller that has found the first such task gives its time and id, to save a second search.
-- +goose StatementBegin
CREATE FUNCTION tingting.claim_tasks(of_lane text, of_kind text, most integer, new_claim bigint, lease interval,
                                     first_at timestamptz DEFAULT '-infinity', first_id bigint DEFAULT 0)
RETURNS SETOF tingting.task_queue LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    moment timestamptz := clock_timestamp();
BEGIN
    RETURN QUERY
    UPDATE tingting.task_queue
    SET status = 'processing', claim = new_claim, lease_until = moment + lease,
        attempts = attempts + 1, crashes = crashes + (claim IS NOT NULL)::int
    WHERE ctid = ANY (ARRAY(
        SELECT place FROM (
            SELECT place, sum(size) OVER (ROWS UNBOUNDED PRECEDING) - size AS size_before
            FROM (SELECT ctid AS place, pg_column_size(payload) AS size FROM tingting.task_queue
                  WHERE lane = of_lane AND finished_at IS NULL AND (run_at, id) >= (first_at, first_id) AND run_at <= moment
                    AND kind = of_kind AND (claim IS NULL OR lease_until <= moment)
                  ORDER BY run_at, id LIMIT most
                  FOR UPDATE SKIP LOCKED) due) sized
        WHERE size_before < 1048576))
    RETURNING *;
END $$;
-- +goose StatementEnd

-- Takes every open lane that has a task due, and claims one batch in each: of
-- the kind of its oldest task, and of the size that sizes gives for that kind.
-- held are the lanes in which the drainer is still at work, and room is the kind
-- of which each can take another batch, or ''. only_lane may be ''.
-- The caller holds the drainers' lock.
-- +goose StatementBegin
CREATE FUNCTION tingting.take_work(drainer bigint, lane_lease interval, new_claim bigint, task_lease interval,
                                   kinds text[], sizes integer[], held text[], room text[], only_lane text)
RETURNS SETOF tingting.task_queue LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    moment timestamptz := clock_timestamp();
    name text;
    state tingting.task_lanes;
    oldest record;
BEGIN
    FOR name IN SELECT tingting.lanes_in_use() LOOP
        CONTINUE WHEN only_lane NOT IN ('', name) OR room[array_position(held, name)] = '';
        SELECT * INTO state FROM tingting.task_lanes WHERE kind = name FOR UPDATE;
        IF state.owner IS DISTINCT FROM drainer THEN
            CONTINUE WHEN state.closed_until > moment OR name = ANY (held);
            IF state.owner IS NOT NULL THEN
                -- Its owner has stopped renewing it, so that owner's claims end too.
                UPDATE tingting.task_queue SET lease_until = moment WHERE ctid = ANY (ARRAY(
                    SELECT ctid FROM tingting.task_queue
                    WHERE lane = name AND finished_at IS NULL AND run_at <= moment AND claim IS NOT NULL
                    FOR UPDATE SKIP LOCKED));
            END IF;
        END IF;

        SELECT kind, run_at, id INTO oldest FROM tingting.task_queue
        WHERE lane = name AND finished_at IS NULL AND run_at <= moment
          AND kind = ANY (kinds) AND (claim IS NULL OR lease_until <= moment)
        ORDER BY run_at, id LIMIT 1;
        CONTINUE WHEN NOT FOUND OR oldest.kind <> room[array_position(held, name)];

        RETURN QUERY SELECT * FROM tingting.claim_tasks(
            name, oldest.kind, sizes[array_position(kinds, oldest.kind)], new_claim, task_lease, oldest.run_at, oldest.id);
        CONTINUE WHEN NOT FOUND OR name = ANY (held);
        INSERT INTO tingting.task_lanes (kind, owner, last_owner, closed_until)
        VALUES (name, drainer, drainer, clock_timestamp() + lane_lease)
        ON CONFLICT (kind) DO UPDATE
        SET owner = drainer, last_owner = drainer, closed_until = excluded.closed_until, rides_sweep = false;
    END LOOP;
END $$;
-- +goose StatementEnd

-- For each lane in use: its state, and how long until it is open and has a task
-- due. The wait is null for a lane of this drainer, beyond an hour, and, unless
-- exact, for what rides the sweep.
-- +goose StatementBegin
CREATE FUNCTION tingting.survey_lanes(drainer bigint, kinds text[], exact boolean)
RETURNS TABLE (name text, ours boolean, ours_last boolean, failures integer, problem text, wait interval) LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET enable_sort = off SET jit = off
SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    moment timestamptz := clock_timestamp();
    horizon timestamptz := moment + interval '1 hour';
    state tingting.task_lanes;
    due timestamptz;
BEGIN
    FOR name IN SELECT tingting.lanes_in_use() LOOP
        SELECT * INTO state FROM tingting.task_lanes WHERE kind = name;
        ours := coalesce(state.owner = drainer, false);
        ours_last := coalesce(state.last_owner = drainer AND state.owner IS NULL, false);
        failures := coalesce(state.failures, 0);
        problem := coalesce(state.problem, '');
        due := NULL;
        IF NOT ours AND (exact OR (state.rides_sweep AND state.closed_until > moment) IS NOT TRUE) THEN
            SELECT run_at INTO due FROM tingting.task_queue
            WHERE lane = name AND finished_at IS NULL AND run_at <= horizon AND kind = ANY (kinds)
              AND (claim IS NULL OR state.owner IS NOT NULL) AND (exact OR run_at <= moment OR NOT rides_sweep)
            ORDER BY run_at, id LIMIT 1;
            IF due IS NULL OR due > moment THEN
                SELECT least(due, min(lease_until)) INTO due FROM tingting.task_queue
                WHERE lane = name AND finished_at IS NULL AND run_at <= moment AND kind = ANY (kinds);
            END IF;
        END IF;
        wait := CASE WHEN due IS NOT NULL AND greatest(due, state.closed_until) <= horizon
                     THEN greatest(due, state.closed_until, moment) - moment END;
        RETURN NEXT;
    END LOOP;
END $$;
-- +goose StatementEnd

-- Completes the tasks whose claim still holds, and returns their ids. answers
-- may be null. No WHERE here may imply the predicate of a partial index: the
-- planner believes such an index empty, and would walk it instead of the key.
-- +goose StatementBegin
CREATE FUNCTION tingting.complete_tasks(ids bigint[], held_claim bigint, answers text[])
RETURNS SETOF bigint LANGUAGE plpgsql
SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
DECLARE
    deleted integer;
BEGIN
    RETURN QUERY
    DELETE FROM tingting.task_queue
    WHERE id = ANY (ids) AND claim = held_claim AND NOT keep
      AND (answers IS NULL OR answers[array_position(ids, id)] = '')
    RETURNING id;
    GET DIAGNOSTICS deleted = ROW_COUNT;
    IF deleted < cardinality(ids) THEN
        RETURN QUERY
        UPDATE tingting.task_queue
        SET status = 'completed', finished_at = now(), claim = NULL, lease_until = NULL, errors = NULL,
            answer = nullif(answers[array_position(ids, id)], '')
        WHERE id = ANY (ids) AND claim = held_claim
        RETURNING id;
    END IF;
END $$;
-- +goose StatementEnd

-- Completes all of the tasks, or fails the caller's transaction.
-- +goose StatementBegin
CREATE FUNCTION tingting.complete_all_tasks(ids bigint[], held_claim bigint) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF (SELECT count(*) FROM tingting.complete_tasks(ids, held_claim, NULL)) < cardinality(ids) THEN
        RAISE object_not_in_prerequisite_state USING CONSTRAINT = 'claim_lost', MESSAGE = 'another worker has claimed the task';
    END IF;
END $$;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE FUNCTION tingting.check_fields(kind text, payload jsonb, fields text[]) RETURNS text LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    RETURN CASE
        WHEN jsonb_typeof(payload) IS DISTINCT FROM 'object' THEN 'payload must be a JSON object'
        WHEN payload - fields <> '{}' THEN format('payload has the unknown field "%s": %s takes only %s',
            left((SELECT min(k) FROM jsonb_object_keys(payload - fields) k), 60), kind, array_to_string(fields, ' and '))
        END;
END $$;
-- +goose StatementEnd

-- The one door for tasks from outside, by HTTP or by SQL. Each kind's check is
-- in check.sql beside its destination, and is installed with the migrations.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION tingting.submit_task(kind text, payload jsonb, key text, run_at timestamptz,
                                                OUT task_id bigint, OUT task_status text, OUT created boolean)
LANGUAGE plpgsql AS $$
DECLARE
    problem text;
    same boolean;
BEGIN
    CASE kind
        WHEN 'telegram.send' THEN problem := tingting.check_telegram_send(payload);
        WHEN 'webhook.send' THEN problem := tingting.check_webhook_send(payload);
        ELSE RAISE invalid_parameter_value USING CONSTRAINT = 'unknown_kind',
            MESSAGE = format('unknown kind "%s": use telegram.send or webhook.send', left(kind, 60));
    END CASE;
    IF problem IS NOT NULL THEN
        RAISE invalid_parameter_value USING CONSTRAINT = 'invalid_payload', MESSAGE = problem;
    END IF;
    IF length(key) NOT BETWEEN 1 AND 200 OR key LIKE 'tingting:%' THEN
        RAISE invalid_parameter_value USING CONSTRAINT = 'invalid_idempotency_key',
            MESSAGE = 'the idempotency key must have 1 to 200 characters and not start with "tingting:"';
    END IF;
    IF run_at > now() + interval '5 years' THEN
        RAISE invalid_parameter_value USING CONSTRAINT = 'invalid_run_at', MESSAGE = 'run_at is more than 5 years away';
    END IF;

    LOOP -- again only if the key's task is pruned between the two statements
        INSERT INTO tingting.task_queue AS t (kind, payload, idempotency_key, run_at)
        VALUES (submit_task.kind, submit_task.payload, key, greatest(submit_task.run_at, now()))
        ON CONFLICT (idempotency_key) WHERE idempotency_key IS NOT NULL DO NOTHING
        RETURNING t.id, t.status INTO task_id, task_status;
        created := FOUND;
        EXIT WHEN created;
        SELECT t.id, t.status, t.kind = submit_task.kind AND t.payload = submit_task.payload
        INTO task_id, task_status, same
        FROM tingting.task_queue t WHERE t.idempotency_key = key;
        IF NOT same THEN
            RAISE unique_violation USING CONSTRAINT = 'idempotency_key_reused',
                MESSAGE = format('this idempotency key belongs to task %s, which has another kind or payload', task_id);
        END IF;
        EXIT WHEN same;
    END LOOP;
END $$;
-- +goose StatementEnd

REVOKE ALL ON FUNCTION tingting.check_fields, tingting.fill_task, tingting.lanes_in_use, tingting.claim_tasks, tingting.take_work,
    tingting.survey_lanes, tingting.complete_tasks, tingting.complete_all_tasks FROM PUBLIC;
