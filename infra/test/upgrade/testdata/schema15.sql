-- What the second version (commit 43c2e5c) stored for a shop of invented orders, from pg_dump. answers15.json is what it answered.
SET check_function_bodies = false;
CREATE SCHEMA tingting;
CREATE TYPE tingting.report AS (
	gateway text,
	road text,
	id text,
	direction text,
	amount bigint,
	account text,
	virtual_account text,
	reference text,
	order_reference text,
	memo text,
	folded text,
	likeness bigint,
	booked_at timestamp with time zone,
	booked_until timestamp with time zone,
	raw bytea,
	quiet boolean,
	review_reason text,
	received_at timestamp with time zone,
	run_rules boolean
);
CREATE FUNCTION tingting.check_fields(kind text, payload jsonb, fields text[]) RETURNS text
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    RETURN CASE
        WHEN jsonb_typeof(payload) IS DISTINCT FROM 'object' THEN 'payload must be a JSON object'
        WHEN payload - fields <> '{}' THEN format('payload has the unknown field "%s": %s takes only %s',
            left((SELECT min(k) FROM jsonb_object_keys(payload - fields) k), 60), kind, array_to_string(fields, ' and '))
        END;
END $$;
CREATE FUNCTION tingting.check_sums() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    the_order bigint;
    the_transaction bigint;
BEGIN
    CASE TG_TABLE_NAME
        WHEN 'orders' THEN the_order := NEW.id;
        WHEN 'transactions' THEN the_transaction := NEW.id;
        ELSE the_order := NEW.order_id; the_transaction := NEW.transaction_id;
    END CASE;
    IF the_order IS NOT NULL THEN
        IF (SELECT paid FROM tingting.orders WHERE id = the_order)
                <> (SELECT coalesce(sum(amount), 0) FROM tingting.allocations WHERE order_id = the_order) THEN
            RAISE check_violation USING MESSAGE = format('paid of order %s is not the sum of its allocations', the_order);
        END IF;
    END IF;
    IF the_transaction IS NOT NULL THEN
        IF (SELECT CASE direction WHEN 'in' THEN allocated ELSE -allocated END FROM tingting.transactions WHERE id = the_transaction)
                <> (SELECT coalesce(sum(amount), 0) FROM tingting.allocations WHERE transaction_id = the_transaction) THEN
            RAISE check_violation USING MESSAGE = format('the allocations of transaction %s do not add up to what it has allocated', the_transaction);
        END IF;
    END IF;
    RETURN NULL;
END $$;
CREATE FUNCTION tingting.check_telegram_send(payload jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $$
SELECT coalesce(tingting.check_fields('telegram.send', payload, '{text}'), CASE
    WHEN jsonb_typeof(payload -> 'text') IS DISTINCT FROM 'string' OR payload ->> 'text' !~ '\S'
        THEN 'payload.text must be a string that is not blank'
    -- Telegram counts UTF-16 units: a character beyond U+FFFF is two.
    WHEN length(regexp_replace(left(payload ->> 'text', 4097), '[\U00010000-\U0010FFFF]', '..', 'g')) > 4096
        THEN 'payload.text is longer than Telegram''s limit of 4096 characters'
    END)
$$;
CREATE FUNCTION tingting.check_webhook_send(payload jsonb) RETURNS text
    LANGUAGE sql IMMUTABLE
    AS $_$
SELECT coalesce(tingting.check_fields('webhook.send', payload, '{type,data}'), CASE
    WHEN jsonb_typeof(payload -> 'type') IS DISTINCT FROM 'string' OR payload ->> 'type' !~ '^[A-Za-z0-9_.-]{1,100}$'
        THEN 'payload.type must be a name such as stock.low: up to 100 letters, digits, dots, hyphens or underscores'
    WHEN NOT payload ? 'data' THEN 'payload.data is missing'
    WHEN octet_length(payload::text) > 1048576 THEN 'payload is larger than the limit of 1 MiB'
    END)
$_$;
CREATE FUNCTION tingting.task_is_consistent(status text, finished_at timestamp with time zone, claim bigint, lease_until timestamp with time zone) RETURNS boolean
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    RETURN CASE status
        WHEN 'pending'    THEN finished_at IS NULL AND claim IS NULL
        WHEN 'processing' THEN finished_at IS NULL AND claim IS NOT NULL AND lease_until IS NOT NULL
        WHEN 'completed'  THEN finished_at IS NOT NULL AND claim IS NULL
        WHEN 'failed'     THEN finished_at IS NOT NULL AND claim IS NULL
        ELSE false END;
END $$;
CREATE TABLE tingting.task_queue (
    id bigint NOT NULL,
    run_at timestamp with time zone DEFAULT now() NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    finished_at timestamp with time zone,
    claim bigint,
    lease_until timestamp with time zone,
    attempts integer DEFAULT 0 NOT NULL,
    retry_count integer DEFAULT 0 NOT NULL,
    crashes smallint DEFAULT 0 NOT NULL,
    rides_sweep boolean DEFAULT false NOT NULL,
    cancelled boolean DEFAULT false NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL,
    kind text NOT NULL,
    payload jsonb NOT NULL,
    idempotency_key text,
    errors jsonb,
    lane text NOT NULL,
    answer text,
    is_send boolean DEFAULT false NOT NULL,
    keep boolean DEFAULT true NOT NULL,
    hurry_from integer DEFAULT 1 NOT NULL,
    CONSTRAINT status_is_consistent CHECK (tingting.task_is_consistent(status, finished_at, claim, lease_until))
)
WITH (fillfactor='45', autovacuum_vacuum_scale_factor='0.02');
CREATE FUNCTION tingting.claim_tasks(of_lane text, of_kind text, most integer, new_claim bigint, lease interval, first_at timestamp with time zone DEFAULT '-infinity'::timestamp with time zone, first_id bigint DEFAULT 0) RETURNS SETOF tingting.task_queue
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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
CREATE FUNCTION tingting.complete_all_tasks(ids bigint[], held_claim bigint) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF (SELECT count(*) FROM tingting.complete_tasks(ids, held_claim, NULL)) < cardinality(ids) THEN
        RAISE object_not_in_prerequisite_state USING CONSTRAINT = 'claim_lost', MESSAGE = 'another worker has claimed the task';
    END IF;
END $$;
CREATE FUNCTION tingting.complete_tasks(ids bigint[], held_claim bigint, answers text[]) RETURNS SETOF bigint
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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
CREATE FUNCTION tingting.count_awake_time() RETURNS integer
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION tingting.emit(type text, data jsonb, key text DEFAULT NULL::text) RETURNS text
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$SELECT tingting.event_id(event) || 0 FROM tingting.submit_event(type, data, key)$$;
CREATE FUNCTION tingting.enqueue(kind text, payload jsonb, key text DEFAULT NULL::text, run_at timestamp with time zone DEFAULT NULL::timestamp with time zone) RETURNS bigint
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$SELECT task_id FROM tingting.submit_task(kind, payload, key, run_at)$$;
CREATE TABLE tingting.events (
    id bigint NOT NULL,
    "position" bigint,
    at timestamp with time zone DEFAULT now() NOT NULL,
    cause_id bigint,
    run_rules boolean DEFAULT true NOT NULL,
    again boolean DEFAULT false NOT NULL,
    origin text DEFAULT 'live'::text NOT NULL,
    types text[] NOT NULL,
    idempotency_key text,
    data json NOT NULL
);
CREATE FUNCTION tingting.event_id(e tingting.events) RETURNS text
    LANGUAGE sql STABLE
    RETURN (((('evt_'::text || to_hex(((EXTRACT(epoch FROM (e).at) * '1000000'::numeric))::bigint)) || '_'::text) || ((e).id)::text) || '_'::text);
CREATE FUNCTION tingting.expect_unchanged(unchanged boolean) RETURNS void
    LANGUAGE plpgsql
    AS $$
BEGIN
    IF NOT unchanged THEN
        RAISE serialization_failure USING MESSAGE = 'the books changed after they were read; the change is decided again';
    END IF;
END $$;
CREATE FUNCTION tingting.fill_task() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION tingting.identity() RETURNS text
    LANGUAGE plpgsql
    AS $$
DECLARE
    tables text := 'tingting.orders'::regclass::oid;
BEGIN
    RETURN concat_ws(' ', tables, (SELECT system_identifier FROM pg_control_system()),
                     left(pg_walfile_name(pg_current_wal_lsn()), 8), current_setting('neon.timeline_id', true));
EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR object_not_in_prerequisite_state THEN
    RETURN tables; -- a host that hides its log must still book money
END $$;
CREATE FUNCTION tingting.keep_timer() RETURNS trigger
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
DECLARE
    timer text := 'tingting:timer:' || coalesce(NEW.id, OLD.id);
BEGIN
    IF TG_OP = 'INSERT' THEN
        INSERT INTO tingting.task_queue (kind, payload, idempotency_key, run_at)
        VALUES ('rule.start', to_jsonb(NEW.id), timer, greatest(NEW.start_at, now()));
    ELSIF NEW.state = 'waiting' THEN
        UPDATE tingting.task_queue SET run_at = greatest(NEW.start_at, now()), rides_sweep = NEW.start_at > now() + interval '1 hour'
        WHERE idempotency_key = timer AND status = 'pending';
    ELSE
        DELETE FROM tingting.task_queue WHERE idempotency_key = timer AND status IN ('pending', 'failed');
    END IF;
    RETURN NULL;
END $$;
CREATE FUNCTION tingting.lanes_in_use() RETURNS SETOF text
    LANGUAGE plpgsql STABLE
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    AS $$
DECLARE
    name text := (SELECT lane FROM tingting.task_queue WHERE finished_at IS NULL ORDER BY lane DESC LIMIT 1);
BEGIN
    WHILE name IS NOT NULL LOOP
        RETURN NEXT name;
        name := (SELECT lane FROM tingting.task_queue WHERE finished_at IS NULL AND lane < name ORDER BY lane DESC LIMIT 1);
    END LOOP;
END $$;
CREATE FUNCTION tingting.last_position() RETURNS bigint
    LANGUAGE sql
    RETURN GREATEST((SELECT max(events."position") AS max FROM tingting.events), ((EXTRACT(epoch FROM clock_timestamp()) * '1000000'::numeric))::bigint);
CREATE FUNCTION tingting.match_is_due() RETURNS boolean
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
BEGIN
    RETURN coalesce((SELECT min(run_at) <= now() FROM tingting.task_queue WHERE lane = 'ledger.match' AND finished_at IS NULL), false);
END $$;
CREATE FUNCTION tingting.money_is_well_formed(amount bigint, direction text, status text, order_id bigint) RETURNS boolean
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    RETURN amount > 0 AND direction IN ('in', 'out')
        AND CASE WHEN order_id IS NULL THEN status IN ('pending', 'unmatched', 'review', 'ignored') ELSE status = 'matched' END;
END $$;
CREATE FUNCTION tingting.notice_restore() RETURNS integer
    LANGUAGE plpgsql
    AS $$
DECLARE
    known tingting.restores;
    this_run text := concat('tingting.orders'::regclass::oid, ' ', extract(epoch FROM pg_postmaster_start_time()));
BEGIN
    SELECT * INTO known FROM tingting.restores;
    IF known.checked_for = this_run THEN
        RETURN known.least_number;
    END IF;
    UPDATE tingting.restores SET checked_for = this_run WHERE checked_for IS DISTINCT FROM this_run;
    UPDATE tingting.restores
    SET identity = tingting.identity(), noticed_at = now(), least_number = extract(epoch FROM now() - '2020-01-01Z')
    WHERE identity <> tingting.identity();
    IF FOUND THEN
        PERFORM setval(name, greatest(nextval(name), least_number))
        FROM tingting.restores, unnest('{tingting.transactions_id_seq, tingting.task_queue_id_seq}'::text[]) name;
    END IF;
    RETURN (SELECT least_number FROM tingting.restores);
END $$;
CREATE FUNCTION tingting.words(folded text) RETURNS tsvector
    LANGUAGE sql IMMUTABLE
    RETURN array_to_tsvector(array_remove(string_to_array("left"(folded, 2000), ' '::text), ''::text));
CREATE FUNCTION tingting.order_words(code text, folded text, amount bigint, deposit bigint) RETURNS tsvector
    LANGUAGE sql IMMUTABLE
    RETURN tingting.words((((((code || ' '::text) || (amount)::text) || COALESCE((' '::text || (NULLIF(deposit, 0))::text), ''::text)) || ' '::text) || folded));
CREATE FUNCTION tingting.publish_events() RETURNS void
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    AS $$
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
CREATE FUNCTION tingting.record_sighting(r tingting.report) RETURNS boolean
    LANGUAGE plpgsql
    AS $_$
DECLARE
    signed bigint := CASE r.direction WHEN 'in' THEN r.amount ELSE -r.amount END;
    known record;
    contradicted bigint; -- the transaction that has this id, with another amount or account
    money bigint;
    made boolean;
BEGIN
    -- Most transfers are like no other, and are spared the searches.
    PERFORM FROM tingting.sightings WHERE external_id = r.id UNION ALL SELECT FROM tingting.transactions WHERE likeness = r.likeness LIMIT 1;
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
        -- The subquery keeps the plan on the likeness index, which the growth test needs.
        IF money IS NULL AND contradicted IS NULL THEN
            SELECT t.id INTO money FROM (
                SELECT * FROM tingting.transactions
                WHERE (likeness, booked_at) > (r.likeness, r.booked_at - interval '24 hours') AND (likeness, booked_at) < (r.likeness, r.booked_until)
                OFFSET 0) t
            WHERE t.booked_until > r.booked_at AND t.direction = r.direction AND t.amount = r.amount AND t.account = r.account
              AND tingting.reference_key(t.reference) = tingting.reference_key(r.reference)
              AND replace(t.folded, ' ', '') = replace(r.folded, ' ', '')
              AND r.road <> ALL (ARRAY(SELECT s.road FROM tingting.sightings s WHERE s.transaction_id = t.id))
            ORDER BY t.booked_until - t.booked_at, t.id LIMIT 1;
        END IF;
    END IF;
    made := money IS NULL;
    IF made THEN
        INSERT INTO tingting.transactions (amount, booked_at, booked_until, likeness, quiet, run_rules, related_id, review_reason, direction,
                                           gateway, road, account, virtual_account, reference, order_reference, memo, folded)
        VALUES (r.amount, r.booked_at, r.booked_until, r.likeness, r.quiet, r.run_rules IS TRUE, contradicted,
                CASE WHEN r.gateway = 'sepay' AND r.reference ~* '^SB[0-9A-F]{12}$' THEN 'test_transfer'
                     WHEN contradicted IS NOT NULL THEN 'changed_repeat' ELSE '' END,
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
    INSERT INTO tingting.task_queue (kind, payload) VALUES ('ledger.match', to_jsonb(money));
    RETURN made;
END $_$;
CREATE FUNCTION tingting.record_sightings(told json) RETURNS boolean[]
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    reports tingting.report[] := ARRAY(SELECT json_populate_recordset(NULL::tingting.report, told));
    made boolean[] := '{}';
    r tingting.report;
BEGIN
    PERFORM tingting.notice_restore();
    -- Copies of one id, and two roads' copies of one transfer, take turns. In order, so that none deadlocks.
    PERFORM pg_advisory_xact_lock(key)
    FROM unnest(reports) each_one, unnest(ARRAY[hashtextextended(each_one.id, 0), each_one.likeness]) key ORDER BY key;
    FOREACH r IN ARRAY reports LOOP
        made := made || tingting.record_sighting(r);
    END LOOP;
    RETURN made;
END $$;
CREATE FUNCTION tingting.reference_key(reference text) RETURNS text
    LANGUAGE sql IMMUTABLE
    RETURN upper(replace(split_part(reference, chr(92), 1), ' '::text, ''::text));
CREATE FUNCTION tingting.refuse() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE restrict_violation USING MESSAGE = format('%s: %s', TG_TABLE_NAME, TG_ARGV[0]);
END $$;
CREATE FUNCTION tingting.submit_event(type text, data jsonb, key text, OUT event tingting.events, OUT created boolean) RETURNS record
    LANGUAGE plpgsql
    AS $_$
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
END $_$;
CREATE FUNCTION tingting.submit_task(kind text, payload jsonb, key text, run_at timestamp with time zone, OUT task_id bigint, OUT task_status text, OUT created boolean) RETURNS record
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION tingting.survey_lanes(drainer bigint, kinds text[], exact boolean) RETURNS TABLE(name text, ours boolean, ours_last boolean, failures integer, problem text, wait interval)
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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
CREATE FUNCTION tingting.take_work(drainer bigint, lane_lease interval, new_claim bigint, task_lease interval, kinds text[], sizes integer[], held text[], room text[], only_lane text) RETURNS SETOF tingting.task_queue
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET enable_bitmapscan TO 'off'
    SET enable_sort TO 'off'
    SET jit TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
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
CREATE FUNCTION tingting.transaction_words(folded text, reference text, amount bigint) RETURNS tsvector
    LANGUAGE plpgsql IMMUTABLE COST 1000
    AS $$
BEGIN
    RETURN tingting.words(amount::text || ' ' || left(tingting.reference_key(reference), 100) || ' ' || folded);
END $$;
CREATE FUNCTION tingting.without_details(document jsonb, details text[]) RETURNS jsonb
    LANGUAGE plpgsql IMMUTABLE
    AS $$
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
CREATE FUNCTION tingting.write_refusal() RETURNS text
    LANGUAGE plpgsql
    AS $$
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
CREATE TABLE tingting.run_actions (
    run_key text NOT NULL,
    number integer NOT NULL,
    retries integer DEFAULT 0 NOT NULL,
    id text GENERATED ALWAYS AS (((((run_key || 'n'::text) || (number)::text) || 'r'::text) || (retries)::text)) STORED NOT NULL,
    kind text NOT NULL,
    sent json NOT NULL,
    ended text,
    reason text DEFAULT ''::text NOT NULL,
    dismissed boolean DEFAULT false NOT NULL,
    CONSTRAINT run_actions_ended_check CHECK ((ended = ANY (ARRAY['skipped'::text, 'failed'::text])))
);
CREATE TABLE tingting.task_lanes (
    kind text NOT NULL,
    owner bigint,
    closed_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    rides_sweep boolean DEFAULT false NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    problem text DEFAULT ''::text NOT NULL,
    last_owner bigint,
    cause text DEFAULT ''::text NOT NULL
);
CREATE TABLE tingting.zalo_sends (
    id text NOT NULL,
    state text DEFAULT 'unknown'::text NOT NULL,
    answer text NOT NULL,
    phone text,
    data jsonb,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT zalo_sends_state_check CHECK ((state = ANY (ARRAY['unknown'::text, 'sent'::text])))
);
CREATE VIEW tingting.action_states AS
 SELECT a.run_key,
    a.number,
    a.retries,
    a.id,
    a.kind,
    t.id AS task_id,
        CASE
            WHEN (z.phone <> ''::text) THEN (jsonb_set(jsonb_set((a.sent)::jsonb, '{zalo,data}'::text[], z.data), '{zalo,phone}'::text[], to_jsonb(z.phone)))::json
            ELSE a.sent
        END AS sent,
    s.status,
    (a.dismissed OR (t.cancelled IS TRUE)) AS dismissed,
        CASE s.status
            WHEN 'done'::text THEN COALESCE(z.answer, t.answer, ''::text)
            ELSE ''::text
        END AS answer,
        CASE
            WHEN (a.ended IS NOT NULL) THEN a.reason
            WHEN (s.status = 'done'::text) THEN ''::text
            WHEN (s.status = 'skipped'::text) THEN substr(t.answer, (length('skipped: '::text) + 1))
            WHEN (s.status = 'unknown'::text) THEN z.answer
            ELSE COALESCE(
            CASE s.status
                WHEN 'waiting'::text THEN ( SELECT COALESCE(NULLIF(task_lanes.problem, ''::text), NULLIF(task_lanes.cause, ''::text)) AS "coalesce"
                   FROM tingting.task_lanes
                  WHERE (task_lanes.kind = t.lane))
                ELSE NULL::text
            END, ((t.errors -> '-1'::integer) ->> 'message'::text),
            CASE
                WHEN t.cancelled THEN 'a person cancelled its task'::text
                ELSE ''::text
            END)
        END AS reason
   FROM ((tingting.run_actions a
     LEFT JOIN LATERAL ( SELECT task_queue.id,
            task_queue.run_at,
            task_queue.created_at,
            task_queue.finished_at,
            task_queue.claim,
            task_queue.lease_until,
            task_queue.attempts,
            task_queue.retry_count,
            task_queue.crashes,
            task_queue.rides_sweep,
            task_queue.cancelled,
            task_queue.status,
            task_queue.kind,
            task_queue.payload,
            task_queue.idempotency_key,
            task_queue.errors,
            task_queue.lane,
            task_queue.answer,
            task_queue.is_send,
            task_queue.keep,
            task_queue.hurry_from
           FROM tingting.task_queue
          WHERE (task_queue.idempotency_key = ('tingting:run:'::text || a.id))
         LIMIT 1) t ON (true))
     LEFT JOIN LATERAL ( SELECT zalo_sends.id,
            zalo_sends.state,
            zalo_sends.answer,
            zalo_sends.phone,
            zalo_sends.data,
            zalo_sends.created_at
           FROM tingting.zalo_sends
          WHERE (zalo_sends.id = a.id)
         LIMIT 1) z ON (true)),
    LATERAL ( SELECT
                CASE
                    WHEN (a.ended IS NOT NULL) THEN a.ended
                    WHEN (z.state = 'sent'::text) THEN 'done'::text
                    WHEN (t.status = ANY (ARRAY['pending'::text, 'processing'::text])) THEN 'waiting'::text
                    WHEN starts_with(t.answer, 'skipped: '::text) THEN 'skipped'::text
                    WHEN (t.status = 'completed'::text) THEN 'done'::text
                    WHEN (z.state = 'unknown'::text) THEN 'unknown'::text
                    WHEN (t.status = 'failed'::text) THEN 'failed'::text
                    ELSE 'done'::text
                END AS "case") s(status);
CREATE TABLE tingting.alerts (
    id bigint NOT NULL,
    key text NOT NULL,
    episode text NOT NULL,
    mark bigint NOT NULL,
    count bigint NOT NULL,
    round bigint DEFAULT 1 NOT NULL,
    subject text NOT NULL,
    body text NOT NULL,
    dead_letter_id bigint,
    seen_at timestamp with time zone NOT NULL,
    raised_at timestamp with time zone NOT NULL,
    claimed_until timestamp with time zone,
    sent_at timestamp with time zone,
    acknowledged_at timestamp with time zone,
    resolved_at timestamp with time zone
);
ALTER TABLE tingting.alerts ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tingting.alerts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tingting.allocations (
    id bigint NOT NULL,
    transaction_id bigint NOT NULL,
    order_id bigint NOT NULL,
    amount bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    actor text NOT NULL,
    person text DEFAULT ''::text NOT NULL,
    CONSTRAINT allocations_amount_check CHECK ((amount <> 0))
);
ALTER TABLE tingting.allocations ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tingting.allocations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tingting.audit_log (
    id bigint NOT NULL,
    at timestamp with time zone DEFAULT now() NOT NULL,
    actor text NOT NULL,
    act text NOT NULL,
    order_id bigint,
    from_order_id bigint,
    transaction_id bigint,
    before jsonb,
    after jsonb,
    person text DEFAULT ''::text NOT NULL,
    amount bigint,
    detail text DEFAULT ''::text NOT NULL
);
ALTER TABLE tingting.audit_log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tingting.audit_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tingting.awake_time (
    month date NOT NULL,
    minutes integer NOT NULL,
    last_hour timestamp with time zone NOT NULL
);
ALTER TABLE tingting.events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tingting.events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tingting.logins (
    id text NOT NULL,
    person_id bigint NOT NULL,
    used_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE tingting.migration_lock (
    lock_id bigint NOT NULL,
    locked boolean DEFAULT false NOT NULL,
    locked_at timestamp with time zone,
    locked_by text,
    lease_expires_at timestamp with time zone,
    updated_at timestamp with time zone
);
CREATE TABLE tingting.migrations (
    id integer NOT NULL,
    version_id bigint NOT NULL,
    is_applied boolean NOT NULL,
    tstamp timestamp without time zone DEFAULT now() NOT NULL
);
ALTER TABLE tingting.migrations ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME tingting.migrations_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tingting.notices_off (
    only_row boolean DEFAULT true NOT NULL,
    CONSTRAINT notices_off_only_row_check CHECK (only_row)
);
CREATE TABLE tingting.orders (
    id bigint NOT NULL,
    code text NOT NULL COLLATE pg_catalog."C",
    generated boolean NOT NULL,
    reference text NOT NULL,
    folded text DEFAULT ''::text NOT NULL,
    request_key text,
    amount bigint NOT NULL,
    deposit bigint NOT NULL,
    first_amount bigint NOT NULL,
    first_deposit bigint NOT NULL,
    paid bigint DEFAULT 0 NOT NULL,
    cancelled boolean DEFAULT false NOT NULL,
    status text GENERATED ALWAYS AS (
CASE
    WHEN cancelled THEN 'cancelled'::text
    WHEN (paid > amount) THEN 'overpaid'::text
    WHEN (paid = amount) THEN 'paid'::text
    WHEN (paid = 0) THEN 'pending'::text
    WHEN ((deposit > 0) AND (paid >= deposit)) THEN 'deposited'::text
    ELSE 'partial'::text
END) STORED NOT NULL,
    version integer DEFAULT 1 NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    title text DEFAULT ''::text NOT NULL,
    customer_name text DEFAULT ''::text NOT NULL,
    customer_phone text DEFAULT ''::text NOT NULL,
    customer_email text DEFAULT ''::text NOT NULL,
    metadata jsonb,
    erased boolean DEFAULT false NOT NULL,
    account text DEFAULT ''::text NOT NULL,
    due_at timestamp with time zone,
    awaits_due boolean DEFAULT false NOT NULL,
    returned bigint DEFAULT 0 NOT NULL,
    settled boolean DEFAULT false NOT NULL,
    placed_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    clues text[] DEFAULT '{}'::text[] NOT NULL,
    owed bigint GENERATED ALWAYS AS (
CASE
    WHEN cancelled THEN (0)::bigint
    ELSE GREATEST(((amount - returned) - paid), (0)::bigint)
END) STORED NOT NULL,
    CONSTRAINT orders_amount_check CHECK ((amount > 0)),
    CONSTRAINT orders_check CHECK (((deposit >= 0) AND (deposit <= amount))),
    CONSTRAINT orders_code_check CHECK ((code ~ '^[A-Z][A-Z0-9]*$'::text)),
    CONSTRAINT orders_returned_check CHECK ((returned >= 0)),
    CONSTRAINT paid_is_not_negative CHECK ((paid >= 0))
);
ALTER TABLE tingting.orders ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tingting.orders_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tingting.people (
    id bigint NOT NULL,
    name text NOT NULL,
    name_key text NOT NULL,
    role text NOT NULL,
    by_password boolean DEFAULT false NOT NULL,
    version integer DEFAULT 1 NOT NULL,
    invite_serial integer DEFAULT 1 NOT NULL,
    telegram_serial integer DEFAULT 1 NOT NULL,
    telegram_id bigint,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    seen_at timestamp with time zone,
    CONSTRAINT people_check CHECK (((NOT by_password) OR (role = 'owner'::text))),
    CONSTRAINT people_role_check CHECK ((role = ANY (ARRAY['viewer'::text, 'staff'::text, 'owner'::text])))
);
ALTER TABLE tingting.people ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tingting.people_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tingting.reconciliations (
    gateway text NOT NULL,
    turned_on_at timestamp with time zone DEFAULT now() NOT NULL,
    checked_at timestamp with time zone,
    pass_began_at timestamp with time zone,
    next_page integer DEFAULT 1 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    failing_since timestamp with time zone,
    problem text DEFAULT ''::text NOT NULL,
    other_accounts integer DEFAULT 0 NOT NULL,
    CONSTRAINT failures_have_a_start CHECK (((failures = 0) = (failing_since IS NULL))),
    CONSTRAINT only_a_pass_has_a_page CHECK (((pass_began_at IS NOT NULL) OR (next_page = 1))),
    CONSTRAINT reconciliations_next_page_check CHECK ((next_page >= 1))
);
CREATE TABLE tingting.replaced_keys (
    old_key text NOT NULL,
    new_key text NOT NULL,
    noticed_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE tingting.restores (
    identity text NOT NULL,
    checked_for text,
    noticed_at timestamp with time zone,
    least_number integer DEFAULT 1 NOT NULL,
    only_row boolean DEFAULT true NOT NULL,
    CONSTRAINT restores_only_row_check CHECK (only_row)
);
CREATE TABLE tingting.reversals (
    transaction_id bigint NOT NULL,
    earlier jsonb NOT NULL
);
CREATE TABLE tingting.rules (
    name text NOT NULL,
    definition json NOT NULL,
    on_since timestamp with time zone,
    events text[] NOT NULL,
    delay interval NOT NULL,
    recipe json,
    version integer DEFAULT 1 NOT NULL,
    updated_at timestamp with time zone DEFAULT now() NOT NULL,
    updated_by text NOT NULL
);
CREATE TABLE tingting.runs (
    id bigint NOT NULL,
    key text,
    rule text NOT NULL,
    rule_version integer NOT NULL,
    event_id text NOT NULL,
    event_type text NOT NULL,
    event_at timestamp with time zone NOT NULL,
    origin text NOT NULL,
    order_code text,
    transaction_id bigint,
    data json,
    waits boolean NOT NULL,
    start_at timestamp with time zone NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    state text NOT NULL,
    reason text DEFAULT ''::text NOT NULL,
    dismissed boolean DEFAULT false NOT NULL,
    CONSTRAINT runs_state_check CHECK ((state = ANY (ARRAY['waiting'::text, 'started'::text, 'skipped'::text, 'failed'::text])))
);
ALTER TABLE tingting.runs ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tingting.runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tingting.sheet_tabs (
    spreadsheet text NOT NULL,
    name text NOT NULL,
    tab_id bigint NOT NULL
);
CREATE TABLE tingting.sightings (
    transaction_id bigint NOT NULL,
    amount bigint NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL,
    external_id text NOT NULL COLLATE pg_catalog."C",
    gateway text NOT NULL COLLATE pg_catalog."C",
    road text NOT NULL COLLATE pg_catalog."C",
    account text NOT NULL COLLATE pg_catalog."C",
    raw bytea NOT NULL
);
CREATE TABLE tingting.sweeps (
    last_at timestamp with time zone NOT NULL,
    only_row boolean DEFAULT true NOT NULL,
    CONSTRAINT sweeps_only_row_check CHECK (only_row)
);
ALTER TABLE tingting.task_queue ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tingting.task_queue_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tingting.telegram_chats (
    chat text NOT NULL,
    migrated_to bigint,
    sent_at timestamp with time zone[] DEFAULT '{}'::timestamp with time zone[] NOT NULL
);
CREATE TABLE tingting.telegram_messages (
    chat bigint NOT NULL,
    message_id bigint NOT NULL,
    first_tap timestamp with time zone DEFAULT now() NOT NULL,
    original jsonb NOT NULL,
    notes jsonb NOT NULL
);
CREATE TABLE tingting.telegram_webhooks (
    bot text NOT NULL,
    url text NOT NULL,
    key_check text NOT NULL
);
CREATE TABLE tingting.transactions (
    id bigint NOT NULL,
    amount bigint NOT NULL,
    booked_at timestamp with time zone NOT NULL,
    booked_until timestamp with time zone NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    likeness bigint,
    order_id bigint,
    quiet boolean DEFAULT false NOT NULL,
    status text DEFAULT 'pending'::text NOT NULL,
    review_reason text DEFAULT ''::text NOT NULL,
    direction text NOT NULL,
    gateway text NOT NULL,
    account text DEFAULT ''::text NOT NULL,
    virtual_account text DEFAULT ''::text NOT NULL,
    reference text DEFAULT ''::text NOT NULL,
    order_reference text DEFAULT ''::text NOT NULL,
    memo text NOT NULL,
    folded text NOT NULL,
    entry_key text,
    road text NOT NULL COLLATE pg_catalog."C",
    allocated bigint DEFAULT 0 NOT NULL,
    label text DEFAULT ''::text NOT NULL,
    named text[] DEFAULT '{}'::text[] NOT NULL,
    related_id bigint,
    earlier_reason text DEFAULT ''::text NOT NULL,
    touched boolean DEFAULT false NOT NULL,
    revised boolean DEFAULT false NOT NULL,
    run_rules boolean DEFAULT false NOT NULL,
    version integer DEFAULT 1 NOT NULL,
    waits boolean GENERATED ALWAYS AS (((status = 'review'::text) OR ((label = ''::text) AND (((status = 'unmatched'::text) AND (direction = 'in'::text)) OR ((status = 'matched'::text) AND (allocated < amount)))))) STORED NOT NULL,
    CONSTRAINT allocated_within_amount CHECK ((((allocated >= 0) AND (allocated <= amount)) AND ((allocated > 0) = (order_id IS NOT NULL)))),
    CONSTRAINT money_is_well_formed CHECK (tingting.money_is_well_formed(amount, direction, status, order_id))
);
ALTER TABLE tingting.transactions ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tingting.transactions_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tingting.unreadable_bodies (
    id bigint NOT NULL,
    gateway text NOT NULL,
    reason text NOT NULL,
    body bytea NOT NULL,
    digest bytea GENERATED ALWAYS AS (sha256(body)) STORED NOT NULL,
    received_at timestamp with time zone DEFAULT now() NOT NULL
);
ALTER TABLE tingting.unreadable_bodies ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tingting.unreadable_bodies_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tingting.woo_orders (
    id bigint NOT NULL,
    number text NOT NULL,
    identity text NOT NULL,
    title text NOT NULL,
    customer text NOT NULL,
    total bigint NOT NULL,
    ended boolean NOT NULL,
    paid_there boolean NOT NULL,
    open boolean NOT NULL,
    note text NOT NULL,
    trouble text NOT NULL,
    read_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT woo_orders_id_check CHECK ((id > 0)),
    CONSTRAINT woo_orders_total_check CHECK ((total >= 0))
);
CREATE TABLE tingting.woo_poll (
    one boolean DEFAULT true NOT NULL,
    changed_after timestamp with time zone NOT NULL,
    checked_at timestamp with time zone,
    failures integer DEFAULT 0 NOT NULL,
    failing_since timestamp with time zone,
    problem text DEFAULT ''::text NOT NULL,
    webhooks jsonb DEFAULT '[]'::jsonb NOT NULL,
    CONSTRAINT woo_failures_have_a_start CHECK (((failures = 0) = (failing_since IS NULL))),
    CONSTRAINT woo_poll_one_check CHECK (one)
);
CREATE TABLE tingting.write_probe (
    filler integer NOT NULL
);
CREATE TABLE tingting.zalo_new_pair (
    id text NOT NULL,
    sealed text,
    filed_as text,
    CONSTRAINT waiting_or_filed CHECK (((sealed IS NULL) <> (filed_as IS NULL)))
);
CREATE TABLE tingting.zalo_oa_token (
    oa_id text NOT NULL,
    name text DEFAULT ''::text NOT NULL,
    confirmed boolean DEFAULT false NOT NULL,
    access_token text NOT NULL,
    refresh_token text NOT NULL,
    access_expires_at timestamp with time zone NOT NULL,
    connected_at timestamp with time zone NOT NULL,
    generation bigint DEFAULT 1 NOT NULL,
    revision bigint DEFAULT 1 NOT NULL,
    state text DEFAULT 'active'::text NOT NULL,
    doubt_since timestamp with time zone,
    lock_owner text,
    lock_until timestamp with time zone,
    updated_at timestamp with time zone NOT NULL,
    CONSTRAINT doubt_has_a_time CHECK (((state = 'doubt'::text) = (doubt_since IS NOT NULL))),
    CONSTRAINT lease_has_an_end CHECK (((lock_owner IS NULL) OR (lock_until IS NOT NULL))),
    CONSTRAINT zalo_oa_token_access_token_check CHECK ((access_token ~ '^v[0-9]+\.[0-9a-f]{8}\.'::text)),
    CONSTRAINT zalo_oa_token_oa_id_check CHECK ((oa_id <> ''::text)),
    CONSTRAINT zalo_oa_token_refresh_token_check CHECK ((refresh_token ~ '^v[0-9]+\.[0-9a-f]{8}\.'::text)),
    CONSTRAINT zalo_oa_token_state_check CHECK ((state = ANY (ARRAY['active'::text, 'doubt'::text, 'held'::text, 'lost'::text, 'exported'::text])))
);
CREATE TABLE tingting.zalo_token_events (
    id bigint NOT NULL,
    oa_id text NOT NULL,
    status text NOT NULL,
    cause text DEFAULT ''::text NOT NULL,
    generation bigint,
    expires_in integer,
    zalo_code integer DEFAULT 0 NOT NULL,
    detail text DEFAULT ''::text NOT NULL,
    raw_response text,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    handled_at timestamp with time zone,
    CONSTRAINT only_dead_letters_keep_the_reply CHECK (((status = 'dead'::text) OR (raw_response IS NULL))),
    CONSTRAINT zalo_token_events_status_check CHECK ((status = ANY (ARRAY['ok'::text, 'dead'::text])))
);
ALTER TABLE tingting.zalo_token_events ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tingting.zalo_token_events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE tingting.zalo_used_consent (
    nonce text NOT NULL,
    used_at timestamp with time zone NOT NULL,
    code_digest bytea
);
INSERT INTO tingting.allocations OVERRIDING SYSTEM VALUE VALUES
	(1, 1, 1, 1000, '2027-01-02 11:35:41.19456+00', 'auto', ''),
	(2, 2, 2, 2000, '2027-01-02 11:35:42.287335+00', 'auto', ''),
	(3, 3, 3, 3000, '2027-01-02 11:35:45.295716+00', 'auto', ''),
	(4, 3, 3, -3000, '2027-01-02 11:35:49.288262+00', 'api', ''),
	(5, 3, 3, 3000, '2027-01-02 11:35:50.302428+00', 'api', ''),
	(6, 4, 6, 6000, '2027-01-02 11:35:58.346125+00', 'auto', '');
INSERT INTO tingting.audit_log OVERRIDING SYSTEM VALUE VALUES
	(1, '2027-01-02 11:35:41.19456+00', 'auto', 'match', 1, NULL, 1, NULL, NULL, '', 1000, ''),
	(2, '2027-01-02 11:35:42.287335+00', 'auto', 'match', 2, NULL, 2, NULL, NULL, '', 2000, ''),
	(3, '2027-01-02 11:35:45.295716+00', 'auto', 'match', 3, NULL, 3, NULL, NULL, '', 3000, ''),
	(4, '2027-01-02 11:35:49.288262+00', 'api', 'unassign', NULL, 3, 3, NULL, NULL, '', 3000, ''),
	(5, '2027-01-02 11:35:50.302428+00', 'api', 'assign', 3, NULL, 3, NULL, NULL, '', 3000, ''),
	(6, '2027-01-02 11:35:50.317572+00', 'api', 'change', 4, NULL, NULL, '{"amount": 4000, "deposit": 0}', '{"amount": 4000, "deposit": 0}', '', NULL, 'due_at'),
	(7, '2027-01-02 11:35:58.346125+00', 'auto', 'match', 6, NULL, 4, NULL, NULL, '', 6000, '');
INSERT INTO tingting.events OVERRIDING SYSTEM VALUE VALUES
	(1, 1798889741081171, '2027-01-02 11:35:41.078019+00', NULL, true, false, 'live', '{order.created}', NULL, '{"code":"TT4HYX3V2","reference":"done","title":"","customer":{"name":"Lan","phone":"0900000001","email":""},"amount":1000,"paid":0,"owed":1000,"status":"pending","version":1,"metadata":null,"account":"","placed_at":"2027-01-02T18:35:41.070054+07:00","created_at":"2027-01-02T18:35:41.070054+07:00","updated_at":"2027-01-02T18:35:41.070054+07:00","transactions":[],"due_at":"2027-01-09T18:35:41+07:00"}'),
	(2, 1798889741099492, '2027-01-02 11:35:41.095512+00', NULL, true, false, 'live', '{order.created}', NULL, '{"code":"TT5X8QF5N","reference":"unknown","title":"","customer":{"name":"Lan","phone":"0900000002","email":""},"amount":2000,"paid":0,"owed":2000,"status":"pending","version":1,"metadata":null,"account":"","placed_at":"2027-01-02T18:35:41.083482+07:00","created_at":"2027-01-02T18:35:41.083482+07:00","updated_at":"2027-01-02T18:35:41.083482+07:00","transactions":[],"due_at":"2027-01-09T18:35:41+07:00"}'),
	(3, 1798889741117762, '2027-01-02 11:35:41.115658+00', NULL, true, false, 'live', '{order.created}', NULL, '{"code":"TT7HM9YJP","reference":"held","title":"","customer":{"name":"Lan","phone":"0900000003","email":""},"amount":3000,"paid":0,"owed":3000,"status":"pending","version":1,"metadata":null,"account":"","placed_at":"2027-01-02T18:35:41.104354+07:00","created_at":"2027-01-02T18:35:41.104354+07:00","updated_at":"2027-01-02T18:35:41.104354+07:00","transactions":[],"due_at":"2027-01-09T18:35:41+07:00"}'),
	(4, 1798889741137688, '2027-01-02 11:35:41.133078+00', NULL, true, false, 'live', '{order.created}', NULL, '{"code":"TT9JT62P3","reference":"held reminder","title":"","customer":{"name":"Lan","phone":"0900000004","email":""},"amount":4000,"paid":0,"owed":4000,"status":"pending","version":1,"metadata":null,"account":"","placed_at":"2027-01-02T18:35:41.130844+07:00","created_at":"2027-01-02T18:35:41.130844+07:00","updated_at":"2027-01-02T18:35:41.130844+07:00","transactions":[],"due_at":"2027-01-09T18:35:41+07:00"}'),
	(5, 1798889741148841, '2027-01-02 11:35:41.147078+00', NULL, true, false, 'live', '{order.created}', NULL, '{"code":"TT7RNJRJ9","reference":"waits","title":"","customer":{"name":"Lan","phone":"0900000005","email":""},"amount":5000,"paid":0,"owed":5000,"status":"pending","version":1,"metadata":null,"account":"","placed_at":"2027-01-02T18:35:41.139829+07:00","created_at":"2027-01-02T18:35:41.139829+07:00","updated_at":"2027-01-02T18:35:41.139829+07:00","transactions":[],"due_at":"2027-01-09T18:35:41+07:00"}'),
	(6, 1798889741162272, '2027-01-02 11:35:41.157434+00', NULL, true, false, 'live', '{order.created}', NULL, '{"code":"TT63K6X4M","reference":"undispatched","title":"","customer":{"name":"Lan","phone":"0900000006","email":""},"amount":6000,"paid":0,"owed":6000,"status":"pending","version":1,"metadata":null,"account":"","placed_at":"2027-01-02T18:35:41.15443+07:00","created_at":"2027-01-02T18:35:41.15443+07:00","updated_at":"2027-01-02T18:35:41.15443+07:00","transactions":[],"due_at":"2027-01-09T18:35:41+07:00"}'),
	(7, 1798889741168565, '2027-01-02 11:35:41.165947+00', NULL, true, false, 'live', '{order.created}', NULL, '{"code":"TT3MCMMQT","reference":"spooled","title":"","customer":{"name":"Lan","phone":"0900000007","email":""},"amount":7000,"paid":0,"owed":7000,"status":"pending","version":1,"metadata":null,"account":"","placed_at":"2027-01-02T18:35:41.163737+07:00","created_at":"2027-01-02T18:35:41.163737+07:00","updated_at":"2027-01-02T18:35:41.163737+07:00","transactions":[],"due_at":"2027-01-09T18:35:41+07:00"}'),
	(8, 1798889741204599, '2027-01-02 11:35:41.19456+00', 1, true, false, 'live', '{transaction.received,transaction.updated,order.updated,order.paid,order.settled}', NULL, '{"code":"TT4HYX3V2","reference":"done","title":"","customer":{"name":"Lan","phone":"0900000001","email":""},"amount":1000,"paid":1000,"owed":0,"status":"paid","version":2,"metadata":null,"account":"","placed_at":"2027-01-02T18:35:41.070054+07:00","created_at":"2027-01-02T18:35:41.070054+07:00","updated_at":"2027-01-02T18:35:41.184263+07:00","transactions":[{"id":1,"gateway":"sepay","amount":1000,"direction":"in","memo":"TT4HYX3V2","booked_at":"2027-01-02T18:35:41+07:00","status":"matched","order_code":"TT4HYX3V2","account":"0000111122","bank_reference":"FT00000000000001","allocations":[{"order_code":"TT4HYX3V2","amount":1000}],"unallocated":0,"label":"","version":2}],"due_at":"2027-01-09T18:35:41+07:00"}'),
	(9, 1798889742300277, '2027-01-02 11:35:42.287335+00', 2, true, false, 'live', '{transaction.received,transaction.updated,order.updated,order.paid,order.settled}', NULL, '{"code":"TT5X8QF5N","reference":"unknown","title":"","customer":{"name":"Lan","phone":"0900000002","email":""},"amount":2000,"paid":2000,"owed":0,"status":"paid","version":2,"metadata":null,"account":"","placed_at":"2027-01-02T18:35:41.083482+07:00","created_at":"2027-01-02T18:35:41.083482+07:00","updated_at":"2027-01-02T18:35:42.269212+07:00","transactions":[{"id":2,"gateway":"sepay","amount":2000,"direction":"in","memo":"TT5X8QF5N","booked_at":"2027-01-02T18:35:42+07:00","status":"matched","order_code":"TT5X8QF5N","account":"0000111122","bank_reference":"FT00000000000002","allocations":[{"order_code":"TT5X8QF5N","amount":2000}],"unallocated":0,"label":"","version":2}],"due_at":"2027-01-09T18:35:41+07:00"}'),
	(10, 1798889745301563, '2027-01-02 11:35:45.295716+00', 3, true, false, 'live', '{transaction.received,transaction.updated,order.updated,order.paid,order.settled}', NULL, '{"code":"TT7HM9YJP","reference":"held","title":"","customer":{"name":"Lan","phone":"0900000003","email":""},"amount":3000,"paid":3000,"owed":0,"status":"paid","version":2,"metadata":null,"account":"","placed_at":"2027-01-02T18:35:41.104354+07:00","created_at":"2027-01-02T18:35:41.104354+07:00","updated_at":"2027-01-02T18:35:45.286573+07:00","transactions":[{"id":3,"gateway":"sepay","amount":3000,"direction":"in","memo":"TT7HM9YJP","booked_at":"2027-01-02T18:35:45+07:00","status":"matched","order_code":"TT7HM9YJP","account":"0000111122","bank_reference":"FT00000000000003","allocations":[{"order_code":"TT7HM9YJP","amount":3000}],"unallocated":0,"label":"","version":2}],"due_at":"2027-01-09T18:35:41+07:00"}'),
	(11, 1798889749292262, '2027-01-02 11:35:49.288262+00', NULL, true, false, 'live', '{transaction.updated}', NULL, '{"id":3,"gateway":"sepay","amount":3000,"direction":"in","memo":"TT7HM9YJP","booked_at":"2027-01-02T18:35:45+07:00","status":"unmatched","order_code":null,"account":"0000111122","bank_reference":"FT00000000000003","allocations":[],"unallocated":3000,"label":"","version":3}'),
	(12, 1798889749292263, '2027-01-02 11:35:49.288262+00', NULL, true, false, 'live', '{order.updated,order.pending}', NULL, '{"code":"TT7HM9YJP","reference":"held","title":"","customer":{"name":"Lan","phone":"0900000003","email":""},"amount":3000,"paid":0,"owed":3000,"status":"pending","version":3,"metadata":null,"account":"","placed_at":"2027-01-02T18:35:41.104354+07:00","created_at":"2027-01-02T18:35:41.104354+07:00","updated_at":"2027-01-02T18:35:49.281501+07:00","transactions":[],"due_at":"2027-01-09T18:35:41+07:00"}'),
	(13, 1798889750305990, '2027-01-02 11:35:50.302428+00', NULL, true, false, 'live', '{transaction.updated}', NULL, '{"id":3,"gateway":"sepay","amount":3000,"direction":"in","memo":"TT7HM9YJP","booked_at":"2027-01-02T18:35:45+07:00","status":"matched","order_code":"TT7HM9YJP","account":"0000111122","bank_reference":"FT00000000000003","allocations":[{"order_code":"TT7HM9YJP","amount":3000}],"unallocated":0,"label":"","version":4}'),
	(14, 1798889750305991, '2027-01-02 11:35:50.302428+00', 3, true, true, 'live', '{order.updated,order.paid}', NULL, '{"code":"TT7HM9YJP","reference":"held","title":"","customer":{"name":"Lan","phone":"0900000003","email":""},"amount":3000,"paid":3000,"owed":0,"status":"paid","version":4,"metadata":null,"account":"","placed_at":"2027-01-02T18:35:41.104354+07:00","created_at":"2027-01-02T18:35:41.104354+07:00","updated_at":"2027-01-02T18:35:50.29586+07:00","transactions":[{"id":3,"gateway":"sepay","amount":3000,"direction":"in","memo":"TT7HM9YJP","booked_at":"2027-01-02T18:35:45+07:00","status":"matched","order_code":"TT7HM9YJP","account":"0000111122","bank_reference":"FT00000000000003","allocations":[{"order_code":"TT7HM9YJP","amount":3000}],"unallocated":0,"label":"","version":4}],"due_at":"2027-01-09T18:35:41+07:00"}'),
	(15, 1798889750327010, '2027-01-02 11:35:50.317572+00', NULL, true, false, 'live', '{order.updated}', NULL, '{"code":"TT9JT62P3","reference":"held reminder","title":"","customer":{"name":"Lan","phone":"0900000004","email":""},"amount":4000,"paid":0,"owed":4000,"status":"pending","version":2,"metadata":null,"account":"","placed_at":"2027-01-02T18:35:41.130844+07:00","created_at":"2027-01-02T18:35:41.130844+07:00","updated_at":"2027-01-02T18:35:50.310467+07:00","transactions":[],"due_at":"2027-01-03T14:35:50+07:00"}'),
	(16, 1798889758352972, '2027-01-02 11:35:58.346125+00', 4, true, false, 'live', '{transaction.received,transaction.updated,order.updated,order.paid,order.settled}', NULL, '{"code":"TT63K6X4M","reference":"undispatched","title":"","customer":{"name":"Lan","phone":"0900000006","email":""},"amount":6000,"paid":6000,"owed":0,"status":"paid","version":2,"metadata":null,"account":"","placed_at":"2027-01-02T18:35:41.15443+07:00","created_at":"2027-01-02T18:35:41.15443+07:00","updated_at":"2027-01-02T18:35:58.337037+07:00","transactions":[{"id":4,"gateway":"sepay","amount":6000,"direction":"in","memo":"TT63K6X4M","booked_at":"2027-01-02T18:35:58+07:00","status":"matched","order_code":"TT63K6X4M","account":"0000111122","bank_reference":"FT00000000000004","allocations":[{"order_code":"TT63K6X4M","amount":6000}],"unallocated":0,"label":"","version":2}],"due_at":"2027-01-09T18:35:41+07:00"}');
INSERT INTO tingting.migration_lock VALUES
	(4097083626, false, NULL, NULL, NULL, '2027-01-02 09:05:01.410337+00');
INSERT INTO tingting.migrations VALUES
	(1, 0, true, '2027-01-02 09:05:01.216335'),
	(2, 1, true, '2027-01-02 09:05:01.246547'),
	(3, 2, true, '2027-01-02 09:05:01.256059'),
	(4, 3, true, '2027-01-02 09:05:01.279035'),
	(5, 4, true, '2027-01-02 09:05:01.288068'),
	(6, 5, true, '2027-01-02 09:05:01.29313'),
	(7, 6, true, '2027-01-02 09:05:01.300064'),
	(8, 7, true, '2027-01-02 09:05:01.301941'),
	(9, 8, true, '2027-01-02 09:05:01.312674'),
	(10, 9, true, '2027-01-02 09:05:01.363744'),
	(11, 10, true, '2027-01-02 09:05:01.368031'),
	(12, 11, true, '2027-01-02 09:05:01.371183'),
	(13, 12, true, '2027-01-02 09:05:01.376852'),
	(14, 13, true, '2027-01-02 09:05:01.393201'),
	(15, 14, true, '2027-01-02 09:05:01.401062'),
	(16, 15, true, '2027-01-02 09:05:01.404991');
INSERT INTO tingting.orders OVERRIDING SYSTEM VALUE VALUES
	(5, 'TT7RNJRJ9', true, 'waits', '0005 0900000005 LAN WAITS', NULL, 5000, 0, 5000, 0, 0, false, DEFAULT, 1, '2027-01-02 11:35:41.139829+00', '', 'Lan', '0900000005', '', NULL, false, '', '2027-01-09 11:35:41+00', true, 0, false, '2027-01-02 11:35:41.139829+00', '2027-01-02 11:35:41.139829+00', '{0900000005,WAITS}', DEFAULT),
	(7, 'TT3MCMMQT', true, 'spooled', '0007 0900000007 LAN SPOOLED', NULL, 7000, 0, 7000, 0, 0, false, DEFAULT, 1, '2027-01-02 11:35:41.163737+00', '', 'Lan', '0900000007', '', NULL, false, '', '2027-01-09 11:35:41+00', true, 0, false, '2027-01-02 11:35:41.163737+00', '2027-01-02 11:35:41.163737+00', '{0900000007,SPOOLED}', DEFAULT),
	(1, 'TT4HYX3V2', true, 'done', '0001 0900000001 DONE LAN', NULL, 1000, 0, 1000, 0, 1000, false, DEFAULT, 2, '2027-01-02 11:35:41.070054+00', '', 'Lan', '0900000001', '', NULL, false, '', '2027-01-09 11:35:41+00', true, 0, true, '2027-01-02 11:35:41.070054+00', '2027-01-02 11:35:41.184263+00', '{0900000001,DONE}', DEFAULT),
	(2, 'TT5X8QF5N', true, 'unknown', '0002 0900000002 LAN UNKNOWN', NULL, 2000, 0, 2000, 0, 2000, false, DEFAULT, 2, '2027-01-02 11:35:41.083482+00', '', 'Lan', '0900000002', '', NULL, false, '', '2027-01-09 11:35:41+00', true, 0, true, '2027-01-02 11:35:41.083482+00', '2027-01-02 11:35:42.269212+00', '{0900000002,UNKNOWN}', DEFAULT),
	(3, 'TT7HM9YJP', true, 'held', '0003 0900000003 HELD LAN', NULL, 3000, 0, 3000, 0, 3000, false, DEFAULT, 4, '2027-01-02 11:35:41.104354+00', '', 'Lan', '0900000003', '', NULL, false, '', '2027-01-09 11:35:41+00', true, 0, true, '2027-01-02 11:35:41.104354+00', '2027-01-02 11:35:50.29586+00', '{0900000003,HELD}', DEFAULT),
	(4, 'TT9JT62P3', true, 'held reminder', '0004 0900000004 HELD HELDREMINDER LAN REMINDER', NULL, 4000, 0, 4000, 0, 0, false, DEFAULT, 2, '2027-01-02 11:35:41.130844+00', '', 'Lan', '0900000004', '', NULL, false, '', '2027-01-03 07:35:50+00', true, 0, false, '2027-01-02 11:35:41.130844+00', '2027-01-02 11:35:50.310467+00', '{0900000004,HELDREMINDER}', DEFAULT),
	(6, 'TT63K6X4M', true, 'undispatched', '0006 0900000006 LAN UNDISPATCHED', NULL, 6000, 0, 6000, 0, 6000, false, DEFAULT, 2, '2027-01-02 11:35:41.15443+00', '', 'Lan', '0900000006', '', NULL, false, '', '2027-01-09 11:35:41+00', true, 0, true, '2027-01-02 11:35:41.15443+00', '2027-01-02 11:35:58.337037+00', '{0900000006,UNDISPATCHED}', DEFAULT);
INSERT INTO tingting.people OVERRIDING SYSTEM VALUE VALUES
	(1, '', '', 'owner', true, 1, 1, 1, NULL, '2027-01-02 09:05:01.371183+00', NULL);
INSERT INTO tingting.reconciliations VALUES
	('casso', '2027-01-02 11:35:41.010669+00', '2027-01-02 11:35:41.010669+00', NULL, 1, 0, NULL, '', 0),
	('sepay', '2027-01-02 11:35:41.007432+00', '2027-01-02 11:35:41.007432+00', NULL, 1, 0, NULL, '', 0);
INSERT INTO tingting.restores VALUES
	('16460 7726133772854657428 00000001', '16460 1798889246.823631', NULL, 1, true);
INSERT INTO tingting.reversals VALUES
	(3, '{"money": [{"id": 3, "named": ["TT7HM9YJP"], "status": "unmatched", "touched": true, "version_after": 4}], "orders": [{"code": "TT7HM9YJP", "version_after": 4}]}');
INSERT INTO tingting.rules VALUES
	('receipt', '{"name":"receipt","enabled":true,"when":["order.updated","order.created"],"if":"transaction != nil \u0026\u0026 transaction.direction == \"in\" \u0026\u0026 transaction.gateway != \"opening\"","do":[{"zalo":{"template":"412346","data":{"name":"{{ order.reference }}","amount":"{{ transaction.share }}"}}}]}', '2027-01-02 11:35:41.035746+00', '{order.updated,order.created}', '00:00:00', NULL, 1, '2027-01-02 11:35:41.03458+00', 'api'),
	('remind', '{"name":"remind","enabled":true,"when":"order.due","before":"24h","if":"order.owed \u003e 0","do":[{"zalo":{"template":"412345","data":{"name":"{{ order.reference }}","amount":"{{ order.owed }}"}}}]}', '2027-01-02 11:35:41.052926+00', '{order.due}', '-24:00:00', NULL, 1, '2027-01-02 11:35:41.050581+00', 'api'),
	('cancel', '{"name":"cancel","enabled":true,"when":"order.created","after":"10d","if":"order.status == ''pending''","do":[{"cancel_order":{}}]}', '2027-01-02 11:35:41.05854+00', '{order.created}', '240:00:00', NULL, 1, '2027-01-02 11:35:41.05656+00', 'api'),
	('ship', '{"name":"ship","enabled":true,"when":"order.settled","do":[{"http":{"endpoint":"crm","body":{"ship":"{{ order.reference }}"}}},{"telegram":{"text":"Ship {{ order.reference }}","chat":"42"}}]}', '2027-01-02 11:35:41.063117+00', '{order.settled}', '00:00:00', NULL, 1, '2027-01-02 11:35:41.060664+00', 'api'),
	('payments', '{"name":"payments","enabled":true,"when":"transaction.received","do":[{"sheet":{"spreadsheet":"1AbCdEfGhIjKlMnOpQrStUvWxYz","tab":"Payments","row":{"Amount":"{{ transaction.amount }}"}}}]}', '2027-01-02 11:35:41.067498+00', '{transaction.received}', '00:00:00', NULL, 1, '2027-01-02 11:35:41.064193+00', 'api');
INSERT INTO tingting.run_actions VALUES
	('8289a76b5c4b71ab2bcb945806912229', 0, 0, DEFAULT, 'sheet', '{"sheet":{"spreadsheet":"1AbCdEfGhIjKlMnOpQrStUvWxYz","tab":"Payments","row":{"Amount":1000}}}', NULL, '', false),
	('f5aaef477daffb5756429508ebbad666', 0, 0, DEFAULT, 'zalo', '{"zalo":{"template":"412346","data":{"name":"done","amount":1000},"phone":"0900000001"}}', NULL, '', false),
	('15fe00f07e914032a1d018f2d518caaf', 0, 0, DEFAULT, 'http', '{"http":{"endpoint":"crm","method":"POST","body":{"ship":"done"}}}', NULL, '', false),
	('15fe00f07e914032a1d018f2d518caaf', 1, 0, DEFAULT, 'telegram', '{"telegram":{"text":"Ship done","chat":"42"}}', NULL, '', false),
	('84a3f9c0bd54ca667665b979d8669066', 0, 0, DEFAULT, 'sheet', '{"sheet":{"spreadsheet":"1AbCdEfGhIjKlMnOpQrStUvWxYz","tab":"Payments","row":{"Amount":2000}}}', NULL, '', false),
	('7027258053427b474cb83478aa0d4e0c', 0, 0, DEFAULT, 'zalo', '{"zalo":{"template":"412346","data":{"name":"unknown","amount":2000},"phone":"0900000002"}}', NULL, '', false),
	('d245d2083a3b0abf05d66faad8ff3ba0', 0, 0, DEFAULT, 'http', '{"http":{"endpoint":"crm","method":"POST","body":{"ship":"unknown"}}}', NULL, '', false),
	('d245d2083a3b0abf05d66faad8ff3ba0', 1, 0, DEFAULT, 'telegram', '{"telegram":{"text":"Ship unknown","chat":"42"}}', NULL, '', false),
	('9d290d038096c076a3c7027d4716dff1', 0, 0, DEFAULT, 'sheet', '{"sheet":{"spreadsheet":"1AbCdEfGhIjKlMnOpQrStUvWxYz","tab":"Payments","row":{"Amount":3000}}}', NULL, '', false),
	('5125c52f6d3b71710e09a12fcdae2906', 0, 0, DEFAULT, 'zalo', '{"zalo":{"template":"412346","data":{"name":"held","amount":3000},"phone":"0900000003"}}', NULL, '', false),
	('3e78ad1875164cc29c23081db3d3ece2', 0, 0, DEFAULT, 'http', '{"http":{"endpoint":"crm","method":"POST","body":{"ship":"held"}}}', NULL, '', false),
	('3e78ad1875164cc29c23081db3d3ece2', 1, 0, DEFAULT, 'telegram', '{"telegram":{"text":"Ship held","chat":"42"}}', NULL, '', false),
	('17291d45b3306ae183fdcd4d5e869ad7', 0, 0, DEFAULT, 'zalo', '{"zalo":{"template":"412346","data":{"name":"held","amount":3000},"phone":"0900000003"}}', NULL, '', false),
	('859476b6f13184f228f5092b04d4df6d', 0, 0, DEFAULT, 'zalo', '{"zalo":{"template":"412345","data":{"name":"held reminder","amount":4000},"phone":"0900000004"}}', NULL, '', false);
INSERT INTO tingting.runs OVERRIDING SYSTEM VALUE VALUES
	(1, '926fa68d6538a4ed030ba4c60dda7c7d', 'cancel', 1, 'evt_66414a801ce03_1_0', 'order.created', '2027-01-02 11:35:41.078019+00', 'live', 'TT4HYX3V2', NULL, NULL, true, '2027-01-12 11:35:41.078019+00', '2027-01-02 11:35:41.097348+00', 'waiting', '', false),
	(2, 'bcd104b0561cc804d47d10006db68a49', 'receipt', 1, 'evt_66414a801ce03_1_0', 'order.created', '2027-01-02 11:35:41.078019+00', 'live', 'TT4HYX3V2', NULL, NULL, false, '2027-01-02 11:35:41.078019+00', '2027-01-02 11:35:41.097348+00', 'skipped', 'the rule''s condition (if) is false', false),
	(3, 'd0dc8ada84fb484cf7e3d4c653332131', 'remind', 1, 'due_TT4HYX3V2_1799494541', 'order.due', '2027-01-09 11:35:41+00', 'live', 'TT4HYX3V2', NULL, NULL, true, '2027-01-08 11:35:41+00', '2027-01-02 11:35:41.106326+00', 'waiting', '', false),
	(4, '32e12b01fb27f94361f69de3c92c9938', 'cancel', 1, 'evt_66414a8021258_2_0', 'order.created', '2027-01-02 11:35:41.095512+00', 'live', 'TT5X8QF5N', NULL, NULL, true, '2027-01-12 11:35:41.095512+00', '2027-01-02 11:35:41.115438+00', 'waiting', '', false),
	(5, 'c42d88b5334aa07e6887c556f540797b', 'receipt', 1, 'evt_66414a8021258_2_0', 'order.created', '2027-01-02 11:35:41.095512+00', 'live', 'TT5X8QF5N', NULL, NULL, false, '2027-01-02 11:35:41.095512+00', '2027-01-02 11:35:41.115438+00', 'skipped', 'the rule''s condition (if) is false', false),
	(6, '95f303081908f3cc6c112bd2b5bf4880', 'remind', 1, 'due_TT5X8QF5N_1799494541', 'order.due', '2027-01-09 11:35:41+00', 'live', 'TT5X8QF5N', NULL, NULL, true, '2027-01-08 11:35:41+00', '2027-01-02 11:35:41.135044+00', 'waiting', '', false),
	(7, '54b083e4d22f1bd2ad2fdcddfa4a5972', 'cancel', 1, 'evt_66414a802610a_3_0', 'order.created', '2027-01-02 11:35:41.115658+00', 'live', 'TT7HM9YJP', NULL, NULL, true, '2027-01-12 11:35:41.115658+00', '2027-01-02 11:35:41.136426+00', 'waiting', '', false),
	(8, 'f374f60474b06f9adfac5517ed6de51b', 'receipt', 1, 'evt_66414a802610a_3_0', 'order.created', '2027-01-02 11:35:41.115658+00', 'live', 'TT7HM9YJP', NULL, NULL, false, '2027-01-02 11:35:41.115658+00', '2027-01-02 11:35:41.136426+00', 'skipped', 'the rule''s condition (if) is false', false),
	(9, '633b6582498913a6064549aa21634e46', 'remind', 1, 'due_TT7HM9YJP_1799494541', 'order.due', '2027-01-09 11:35:41+00', 'live', 'TT7HM9YJP', NULL, NULL, true, '2027-01-08 11:35:41+00', '2027-01-02 11:35:41.142452+00', 'waiting', '', false),
	(10, '04bdb39733e29ae1c0457949c64e87df', 'cancel', 1, 'evt_66414a802a516_4_0', 'order.created', '2027-01-02 11:35:41.133078+00', 'live', 'TT9JT62P3', NULL, NULL, true, '2027-01-12 11:35:41.133078+00', '2027-01-02 11:35:41.149632+00', 'waiting', '', false),
	(11, '757ed9326d8d8ea8df0cf117c474aa00', 'receipt', 1, 'evt_66414a802a516_4_0', 'order.created', '2027-01-02 11:35:41.133078+00', 'live', 'TT9JT62P3', NULL, NULL, false, '2027-01-02 11:35:41.133078+00', '2027-01-02 11:35:41.149632+00', 'skipped', 'the rule''s condition (if) is false', false),
	(13, '0d7b8cf901ab4a20e9a9cd69379b6c90', 'cancel', 1, 'evt_66414a802dbc6_5_0', 'order.created', '2027-01-02 11:35:41.147078+00', 'live', 'TT7RNJRJ9', NULL, NULL, true, '2027-01-12 11:35:41.147078+00', '2027-01-02 11:35:41.157675+00', 'waiting', '', false),
	(14, 'd009e6375e0a3193ccbfabd5df0b046e', 'receipt', 1, 'evt_66414a802dbc6_5_0', 'order.created', '2027-01-02 11:35:41.147078+00', 'live', 'TT7RNJRJ9', NULL, NULL, false, '2027-01-02 11:35:41.147078+00', '2027-01-02 11:35:41.157675+00', 'skipped', 'the rule''s condition (if) is false', false),
	(15, '94eec24e5f9efd57422126842d6871d6', 'remind', 1, 'due_TT7RNJRJ9_1799494541', 'order.due', '2027-01-09 11:35:41+00', 'live', 'TT7RNJRJ9', NULL, NULL, true, '2027-01-08 11:35:41+00', '2027-01-02 11:35:41.160883+00', 'waiting', '', false),
	(16, '6924cfc95ac42103638eebd4b6a7d6de', 'cancel', 1, 'evt_66414a803043a_6_0', 'order.created', '2027-01-02 11:35:41.157434+00', 'live', 'TT63K6X4M', NULL, NULL, true, '2027-01-12 11:35:41.157434+00', '2027-01-02 11:35:41.166755+00', 'waiting', '', false),
	(17, '1abd15d7029e305ff2ae7281b7757c52', 'receipt', 1, 'evt_66414a803043a_6_0', 'order.created', '2027-01-02 11:35:41.157434+00', 'live', 'TT63K6X4M', NULL, NULL, false, '2027-01-02 11:35:41.157434+00', '2027-01-02 11:35:41.166755+00', 'skipped', 'the rule''s condition (if) is false', false),
	(18, 'a7d548df2b7b2d857b4650f4025c4804', 'remind', 1, 'due_TT63K6X4M_1799494541', 'order.due', '2027-01-09 11:35:41+00', 'live', 'TT63K6X4M', NULL, NULL, true, '2027-01-08 11:35:41+00', '2027-01-02 11:35:41.17107+00', 'waiting', '', false),
	(19, 'bd6a5b303fdea28093d10d1ccf0a815f', 'cancel', 1, 'evt_66414a803257b_7_0', 'order.created', '2027-01-02 11:35:41.165947+00', 'live', 'TT3MCMMQT', NULL, NULL, true, '2027-01-12 11:35:41.165947+00', '2027-01-02 11:35:41.174566+00', 'waiting', '', false),
	(20, 'bda2320b7ddebc2c72b1f8963b737356', 'receipt', 1, 'evt_66414a803257b_7_0', 'order.created', '2027-01-02 11:35:41.165947+00', 'live', 'TT3MCMMQT', NULL, NULL, false, '2027-01-02 11:35:41.165947+00', '2027-01-02 11:35:41.174566+00', 'skipped', 'the rule''s condition (if) is false', false),
	(21, '533d3d009aa8f6a96df3fb88b5d7e698', 'remind', 1, 'due_TT3MCMMQT_1799494541', 'order.due', '2027-01-09 11:35:41+00', 'live', 'TT3MCMMQT', NULL, NULL, true, '2027-01-08 11:35:41+00', '2027-01-02 11:35:41.1768+00', 'waiting', '', false),
	(22, '8289a76b5c4b71ab2bcb945806912229', 'payments', 1, 'evt_66414a8039540_8_0', 'transaction.received', '2027-01-02 11:35:41.19456+00', 'live', 'TT4HYX3V2', 1, NULL, false, '2027-01-02 11:35:41.19456+00', '2027-01-02 11:35:41.209224+00', 'started', '', false),
	(23, 'f5aaef477daffb5756429508ebbad666', 'receipt', 1, 'evt_66414a8039540_8_2', 'order.updated', '2027-01-02 11:35:41.19456+00', 'live', 'TT4HYX3V2', 1, NULL, false, '2027-01-02 11:35:41.19456+00', '2027-01-02 11:35:41.209224+00', 'started', '', false),
	(24, '15fe00f07e914032a1d018f2d518caaf', 'ship', 1, 'evt_66414a8039540_8_4', 'order.settled', '2027-01-02 11:35:41.19456+00', 'live', 'TT4HYX3V2', 1, NULL, false, '2027-01-02 11:35:41.19456+00', '2027-01-02 11:35:41.209224+00', 'started', '', false),
	(26, '84a3f9c0bd54ca667665b979d8669066', 'payments', 1, 'evt_66414a81441e7_9_0', 'transaction.received', '2027-01-02 11:35:42.287335+00', 'live', 'TT5X8QF5N', 2, NULL, false, '2027-01-02 11:35:42.287335+00', '2027-01-02 11:35:42.305629+00', 'started', '', false),
	(27, '7027258053427b474cb83478aa0d4e0c', 'receipt', 1, 'evt_66414a81441e7_9_2', 'order.updated', '2027-01-02 11:35:42.287335+00', 'live', 'TT5X8QF5N', 2, NULL, false, '2027-01-02 11:35:42.287335+00', '2027-01-02 11:35:42.305629+00', 'started', '', false),
	(28, 'd245d2083a3b0abf05d66faad8ff3ba0', 'ship', 1, 'evt_66414a81441e7_9_4', 'order.settled', '2027-01-02 11:35:42.287335+00', 'live', 'TT5X8QF5N', 2, NULL, false, '2027-01-02 11:35:42.287335+00', '2027-01-02 11:35:42.305629+00', 'started', '', false),
	(30, '9d290d038096c076a3c7027d4716dff1', 'payments', 1, 'evt_66414a8422964_10_0', 'transaction.received', '2027-01-02 11:35:45.295716+00', 'live', 'TT7HM9YJP', 3, NULL, false, '2027-01-02 11:35:45.295716+00', '2027-01-02 11:35:45.306738+00', 'started', '', false),
	(31, '5125c52f6d3b71710e09a12fcdae2906', 'receipt', 1, 'evt_66414a8422964_10_2', 'order.updated', '2027-01-02 11:35:45.295716+00', 'live', 'TT7HM9YJP', 3, NULL, false, '2027-01-02 11:35:45.295716+00', '2027-01-02 11:35:45.306738+00', 'started', '', false),
	(32, '3e78ad1875164cc29c23081db3d3ece2', 'ship', 1, 'evt_66414a8422964_10_4', 'order.settled', '2027-01-02 11:35:45.295716+00', 'live', 'TT7HM9YJP', 3, NULL, false, '2027-01-02 11:35:45.295716+00', '2027-01-02 11:35:45.306738+00', 'started', '', false),
	(34, 'b1877f9ba50e43daa6773445417f9e0d', 'receipt', 1, 'evt_66414a87f1546_12_0', 'order.updated', '2027-01-02 11:35:49.288262+00', 'live', 'TT7HM9YJP', NULL, NULL, false, '2027-01-02 11:35:49.288262+00', '2027-01-02 11:35:49.296137+00', 'skipped', 'the rule''s condition (if) is false', false),
	(36, '17291d45b3306ae183fdcd4d5e869ad7', 'receipt', 1, 'evt_66414a88e8edc_14_0', 'order.updated', '2027-01-02 11:35:50.302428+00', 'live', 'TT7HM9YJP', 3, NULL, false, '2027-01-02 11:35:50.302428+00', '2027-01-02 11:35:50.319278+00', 'started', '', false),
	(38, '3ad24a587c791ebd97922b91fcdf4974', 'receipt', 1, 'evt_66414a88eca04_15_0', 'order.updated', '2027-01-02 11:35:50.317572+00', 'live', 'TT9JT62P3', NULL, NULL, false, '2027-01-02 11:35:50.317572+00', '2027-01-02 11:35:50.339113+00', 'skipped', 'the rule''s condition (if) is false', false),
	(39, '859476b6f13184f228f5092b04d4df6d', 'remind', 1, 'due_TT9JT62P3_1798961750', 'order.due', '2027-01-03 07:35:50+00', 'live', 'TT9JT62P3', NULL, NULL, true, '2027-01-02 11:35:50.317572+00', '2027-01-02 11:35:50.341142+00', 'started', '', false);
INSERT INTO tingting.sheet_tabs VALUES
	('1AbCdEfGhIjKlMnOpQrStUvWxYz', 'Payments', 1);
INSERT INTO tingting.sightings VALUES
	(1, 1000, '2027-01-02 11:35:41.170265+00', '1', 'sepay', 'sepay.webhook', '0000111122', '\x7b226163636f756e744e756d626572223a2230303030313131313232222c22616363756d756c61746564223a302c22636f6465223a6e756c6c2c22636f6e74656e74223a22545434485958335632222c226465736372697074696f6e223a2242616e6b4150494e6f7469667920545434485958335632222c2267617465776179223a224d4242616e6b222c226964223a312c227265666572656e6365436f6465223a2246543030303030303030303030303031222c227375624163636f756e74223a6e756c6c2c227472616e73616374696f6e44617465223a22323032372d30312d30322031383a33353a3431222c227472616e73666572416d6f756e74223a313030302c227472616e7366657254797065223a22696e227d'),
	(2, 2000, '2027-01-02 11:35:42.255421+00', '2', 'sepay', 'sepay.webhook', '0000111122', '\x7b226163636f756e744e756d626572223a2230303030313131313232222c22616363756d756c61746564223a302c22636f6465223a6e756c6c2c22636f6e74656e74223a2254543558385146354e222c226465736372697074696f6e223a2242616e6b4150494e6f746966792054543558385146354e222c2267617465776179223a224d4242616e6b222c226964223a322c227265666572656e6365436f6465223a2246543030303030303030303030303032222c227375624163636f756e74223a6e756c6c2c227472616e73616374696f6e44617465223a22323032372d30312d30322031383a33353a3432222c227472616e73666572416d6f756e74223a323030302c227472616e7366657254797065223a22696e227d'),
	(3, 3000, '2027-01-02 11:35:45.277363+00', '3', 'sepay', 'sepay.webhook', '0000111122', '\x7b226163636f756e744e756d626572223a2230303030313131313232222c22616363756d756c61746564223a302c22636f6465223a6e756c6c2c22636f6e74656e74223a22545437484d39594a50222c226465736372697074696f6e223a2242616e6b4150494e6f7469667920545437484d39594a50222c2267617465776179223a224d4242616e6b222c226964223a332c227265666572656e6365436f6465223a2246543030303030303030303030303033222c227375624163636f756e74223a6e756c6c2c227472616e73616374696f6e44617465223a22323032372d30312d30322031383a33353a3435222c227472616e73666572416d6f756e74223a333030302c227472616e7366657254797065223a22696e227d'),
	(4, 6000, '2027-01-02 11:35:58.330857+00', '4', 'sepay', 'sepay.webhook', '0000111122', '\x7b226163636f756e744e756d626572223a2230303030313131313232222c22616363756d756c61746564223a302c22636f6465223a6e756c6c2c22636f6e74656e74223a22545436334b3658344d222c226465736372697074696f6e223a2242616e6b4150494e6f7469667920545436334b3658344d222c2267617465776179223a224d4242616e6b222c226964223a342c227265666572656e6365436f6465223a2246543030303030303030303030303034222c227375624163636f756e74223a6e756c6c2c227472616e73616374696f6e44617465223a22323032372d30312d30322031383a33353a3538222c227472616e73666572416d6f756e74223a363030302c227472616e7366657254797065223a22696e227d');
INSERT INTO tingting.sweeps VALUES
	('2027-01-02 11:35:41.04339+00', true);
INSERT INTO tingting.task_lanes VALUES
	('zalo', NULL, '2027-01-02 11:36:17.169554+00', false, 5, 'add funds to the OA''s ZBS account, or renew its plan (HTTP 200, error -115: Refused by the stand-in)', 357634291026983364, 'add funds to the OA''s ZBS account, or renew its plan (HTTP 200, error -115: Refused by the stand-in)'),
	('telegram.send', NULL, '2027-01-02 11:35:50.337186+00', false, 0, '', 357634291026983364, ''),
	('rule.plan', NULL, '2027-01-02 11:35:50.343229+00', false, 0, '', 357634291026983364, ''),
	('rule.start', NULL, '2027-01-02 11:35:50.353833+00', false, 0, '', 357634291026983364, ''),
	('events.dispatch', NULL, '2027-01-02 12:35:58.328912+00', false, 0, '', 357634291026983364, ''),
	('ledger.match', NULL, '2027-01-02 11:35:58.355419+00', false, 0, '', 357634291026983364, ''),
	('telegram:42', NULL, '2027-01-02 11:36:17.335914+00', false, 5, 'Telegram answered 403 Forbidden: bot was kicked from the supergroup chat: check the chat id, and that the bot is in the chat and may post', 357634291026983364, 'Telegram answered 403 Forbidden: bot was kicked from the supergroup chat: check the chat id, and that the bot is in the chat and may post'),
	('sheet:1AbCdEfGhIjKlMnOpQrStUvWxYz', NULL, '2027-01-02 11:36:07.006096+00', false, 4, 'share the spreadsheet with tingting@stand-in.iam.gserviceaccount.com as an Editor. Google Sheets answered 403: The caller does not have permission', 357634291026983364, 'share the spreadsheet with tingting@stand-in.iam.gserviceaccount.com as an Editor. Google Sheets answered 403: The caller does not have permission'),
	('endpoint:crm', NULL, '2027-01-02 11:36:00.952847+00', false, 5, '', 357634291026983364, '');
INSERT INTO tingting.task_queue OVERRIDING SYSTEM VALUE VALUES
	(3, '2027-01-09 11:35:41+00', '2027-01-02 11:35:41.078019+00', NULL, NULL, NULL, 0, 0, 0, true, false, 'pending', 'ledger.due', '{}', 'tingting:due:1799494541', NULL, 'ledger.due', NULL, false, true, 1),
	(4, '2027-01-12 11:35:41.078019+00', '2027-01-02 11:35:41.097348+00', NULL, NULL, NULL, 0, 0, 0, true, false, 'pending', 'rule.start', '1', 'tingting:timer:1', NULL, 'rule.start', NULL, false, true, 1),
	(8, '2027-01-08 11:35:41+00', '2027-01-02 11:35:41.106326+00', NULL, NULL, NULL, 0, 0, 0, true, false, 'pending', 'rule.start', '3', 'tingting:timer:3', NULL, 'rule.start', NULL, false, true, 1),
	(10, '2027-01-12 11:35:41.095512+00', '2027-01-02 11:35:41.115438+00', NULL, NULL, NULL, 0, 0, 0, true, false, 'pending', 'rule.start', '4', 'tingting:timer:4', NULL, 'rule.start', NULL, false, true, 1),
	(13, '2027-01-08 11:35:41+00', '2027-01-02 11:35:41.135044+00', NULL, NULL, NULL, 0, 0, 0, true, false, 'pending', 'rule.start', '6', 'tingting:timer:6', NULL, 'rule.start', NULL, false, true, 1),
	(14, '2027-01-12 11:35:41.115658+00', '2027-01-02 11:35:41.136426+00', NULL, NULL, NULL, 0, 0, 0, true, false, 'pending', 'rule.start', '7', 'tingting:timer:7', NULL, 'rule.start', NULL, false, true, 1),
	(18, '2027-01-08 11:35:41+00', '2027-01-02 11:35:41.142452+00', NULL, NULL, NULL, 0, 0, 0, true, false, 'pending', 'rule.start', '9', 'tingting:timer:9', NULL, 'rule.start', NULL, false, true, 1),
	(33, '2027-01-08 11:35:41+00', '2027-01-02 11:35:41.17107+00', NULL, NULL, NULL, 0, 0, 0, true, false, 'pending', 'rule.start', '18', 'tingting:timer:18', NULL, 'rule.start', NULL, false, true, 1),
	(37, '2027-01-08 11:35:41+00', '2027-01-02 11:35:41.1768+00', NULL, NULL, NULL, 0, 0, 0, true, false, 'pending', 'rule.start', '21', 'tingting:timer:21', NULL, 'rule.start', NULL, false, true, 1),
	(40, '2027-01-02 11:35:41.209224+00', '2027-01-02 11:35:41.209224+00', '2027-01-02 11:35:42.239743+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'sheet.row', '{"key": "Tingting ID", "tab": "Payments", "cells": [1000, "8289a76b5c4b71ab-0"], "headers": ["Amount", "Tingting ID"], "spreadsheet": "1AbCdEfGhIjKlMnOpQrStUvWxYz"}', 'tingting:run:8289a76b5c4b71ab2bcb945806912229n0r0', NULL, 'sheet:1AbCdEfGhIjKlMnOpQrStUvWxYz', 'Payments, row 2', true, true, 1),
	(42, '2027-01-02 11:35:41.209224+00', '2027-01-02 11:35:41.209224+00', '2027-01-02 11:35:41.222091+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'endpoint.call', '{"body": {"ship": "done"}, "method": "POST", "endpoint": "crm"}', 'tingting:run:15fe00f07e914032a1d018f2d518caafn0r0', NULL, 'endpoint:crm', '200 OK', true, true, 1),
	(43, '2027-01-02 11:35:41.209224+00', '2027-01-02 11:35:41.209224+00', '2027-01-02 11:35:41.222091+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'telegram.notice', '{"chat": "42", "text": "Ship done"}', 'tingting:run:15fe00f07e914032a1d018f2d518caafn1r0', NULL, 'telegram:42', NULL, true, true, 1),
	(41, '2027-01-02 11:35:41.209224+00', '2027-01-02 11:35:41.209224+00', '2027-01-02 11:35:41.234797+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'zalo.template', '{"id": "f5aaef477daffb5756429508ebbad666n0r0", "data": {"name": "done", "amount": 1000}, "phone": "0900000001", "since": "2027-01-02T11:35:41.19456Z", "template": "412346"}', 'tingting:run:f5aaef477daffb5756429508ebbad666n0r0', NULL, 'zalo', 'msg_id zbs1', true, true, 1),
	(21, '2027-01-12 11:35:41.133078+00', '2027-01-02 11:35:41.149632+00', NULL, NULL, NULL, 0, 0, 0, true, false, 'pending', 'rule.start', '10', 'tingting:timer:10', NULL, 'rule.start', NULL, false, true, 1),
	(24, '2027-01-12 11:35:41.147078+00', '2027-01-02 11:35:41.157675+00', NULL, NULL, NULL, 0, 0, 0, true, false, 'pending', 'rule.start', '13', 'tingting:timer:13', NULL, 'rule.start', NULL, false, true, 1),
	(26, '2027-01-08 11:35:41+00', '2027-01-02 11:35:41.160883+00', NULL, NULL, NULL, 0, 0, 0, true, false, 'pending', 'rule.start', '15', 'tingting:timer:15', NULL, 'rule.start', NULL, false, true, 1),
	(29, '2027-01-12 11:35:41.157434+00', '2027-01-02 11:35:41.166755+00', NULL, NULL, NULL, 0, 0, 0, true, false, 'pending', 'rule.start', '16', 'tingting:timer:16', NULL, 'rule.start', NULL, false, true, 1),
	(34, '2027-01-12 11:35:41.165947+00', '2027-01-02 11:35:41.174566+00', NULL, NULL, NULL, 0, 0, 0, true, false, 'pending', 'rule.start', '19', 'tingting:timer:19', NULL, 'rule.start', NULL, false, true, 1),
	(48, '2027-01-02 11:35:42.305629+00', '2027-01-02 11:35:42.305629+00', '2027-01-02 11:35:45.255001+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'sheet.row', '{"key": "Tingting ID", "tab": "Payments", "cells": [2000, "84a3f9c0bd54ca66-0"], "headers": ["Amount", "Tingting ID"], "spreadsheet": "1AbCdEfGhIjKlMnOpQrStUvWxYz"}', 'tingting:run:84a3f9c0bd54ca667665b979d8669066n0r0', NULL, 'sheet:1AbCdEfGhIjKlMnOpQrStUvWxYz', 'Payments, row 3', true, true, 1),
	(50, '2027-01-02 11:35:42.305629+00', '2027-01-02 11:35:42.305629+00', '2027-01-02 11:35:42.321972+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'endpoint.call', '{"body": {"ship": "unknown"}, "method": "POST", "endpoint": "crm"}', 'tingting:run:d245d2083a3b0abf05d66faad8ff3ba0n0r0', NULL, 'endpoint:crm', '200 OK', true, true, 1),
	(51, '2027-01-02 11:35:42.305629+00', '2027-01-02 11:35:42.305629+00', '2027-01-02 11:35:42.324316+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'telegram.notice', '{"chat": "42", "text": "Ship unknown"}', 'tingting:run:d245d2083a3b0abf05d66faad8ff3ba0n1r0', NULL, 'telegram:42', NULL, true, true, 1),
	(49, '2027-01-02 11:35:42.305629+00', '2027-01-02 11:35:42.305629+00', '2027-01-02 11:35:42.33896+00', NULL, NULL, 1, 1, 0, false, false, 'failed', 'zalo.template', '{"id": "7027258053427b474cb83478aa0d4e0cn0r0", "data": {"name": "unknown", "amount": 2000}, "phone": "0900000002", "since": "2027-01-02T11:35:42.287335Z", "template": "412346"}', 'tingting:run:7027258053427b474cb83478aa0d4e0cn0r0', '[{"at": "2027-01-02T11:35:42.33896+00:00", "message": "it is unknown whether Zalo sent this message (no clear answer from Zalo: EOF); only a confirmed retry of its run sends it again"}]', 'zalo', NULL, true, true, 1),
	(58, '2027-01-02 11:36:14.596948+00', '2027-01-02 11:35:45.306738+00', NULL, NULL, NULL, 5, 5, 0, false, false, 'pending', 'endpoint.call', '{"body": {"ship": "held"}, "method": "POST", "endpoint": "crm"}', 'tingting:run:3e78ad1875164cc29c23081db3d3ece2n0r0', '[{"at": "2027-01-02T11:35:45.322876+00:00", "message": "the endpoint crm answered 500: Internal Server Error"}, {"at": "2027-01-02T11:35:46.369115+00:00", "message": "the endpoint crm answered 500: Internal Server Error"}, {"at": "2027-01-02T11:35:48.668298+00:00", "message": "the endpoint crm answered 500: Internal Server Error"}, {"at": "2027-01-02T11:35:53.305228+00:00", "message": "the endpoint crm answered 500: Internal Server Error"}, {"at": "2027-01-02T11:36:00.952082+00:00", "message": "the endpoint crm answered 500: Internal Server Error"}]', 'endpoint:crm', NULL, true, true, 1),
	(59, '2027-01-02 11:35:45.306738+00', '2027-01-02 11:35:45.306738+00', NULL, NULL, NULL, 0, 0, 0, false, false, 'pending', 'telegram.notice', '{"chat": "42", "text": "Ship held"}', 'tingting:run:3e78ad1875164cc29c23081db3d3ece2n1r0', NULL, 'telegram:42', NULL, true, true, 1),
	(57, '2027-01-02 11:35:45.306738+00', '2027-01-02 11:35:45.306738+00', NULL, NULL, NULL, 0, 0, 0, false, false, 'pending', 'zalo.template', '{"id": "5125c52f6d3b71710e09a12fcdae2906n0r0", "data": {"name": "held", "amount": 3000}, "phone": "0900000003", "since": "2027-01-02T11:35:45.295716Z", "template": "412346"}', 'tingting:run:5125c52f6d3b71710e09a12fcdae2906n0r0', NULL, 'zalo', NULL, true, true, 1),
	(56, '2027-01-02 11:35:45.306738+00', '2027-01-02 11:35:45.306738+00', NULL, NULL, NULL, 0, 0, 0, false, false, 'pending', 'sheet.row', '{"key": "Tingting ID", "tab": "Payments", "cells": [3000, "9d290d038096c076-0"], "headers": ["Amount", "Tingting ID"], "spreadsheet": "1AbCdEfGhIjKlMnOpQrStUvWxYz"}', 'tingting:run:9d290d038096c076a3c7027d4716dff1n0r0', NULL, 'sheet:1AbCdEfGhIjKlMnOpQrStUvWxYz', NULL, true, true, 1),
	(68, '2027-01-03 07:35:50+00', '2027-01-02 11:35:50.317572+00', NULL, NULL, NULL, 0, 0, 0, true, false, 'pending', 'ledger.due', '{}', 'tingting:due:1798961750', NULL, 'ledger.due', NULL, false, true, 1),
	(73, '2027-01-02 11:35:58.346125+00', '2027-01-02 11:35:58.346125+00', NULL, NULL, NULL, 0, 0, 0, false, false, 'pending', 'events.dispatch', '[16]', NULL, NULL, 'events.dispatch', NULL, false, false, 1),
	(70, '2027-01-02 11:35:50.341142+00', '2027-01-02 11:35:50.341142+00', '2027-01-02 11:35:50.350566+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'rule.start', '39', 'tingting:timer:39', NULL, 'rule.start', NULL, false, true, 1),
	(65, '2027-01-02 11:35:50.319278+00', '2027-01-02 11:35:50.319278+00', NULL, NULL, NULL, 0, 0, 0, false, false, 'pending', 'zalo.template', '{"id": "17291d45b3306ae183fdcd4d5e869ad7n0r0", "data": {"name": "held", "amount": 3000}, "phone": "0900000003", "since": "2027-01-02T11:35:50.302428Z", "template": "412346"}', 'tingting:run:17291d45b3306ae183fdcd4d5e869ad7n0r0', NULL, 'zalo', NULL, true, true, 1),
	(71, '2027-01-02 11:35:50.350566+00', '2027-01-02 11:35:50.350566+00', NULL, NULL, NULL, 0, 0, 0, false, false, 'pending', 'zalo.template', '{"id": "859476b6f13184f228f5092b04d4df6dn0r0", "data": {"name": "held reminder", "amount": 4000}, "phone": "0900000004", "since": "2027-01-02T11:35:50.317572Z", "template": "412345"}', 'tingting:run:859476b6f13184f228f5092b04d4df6dn0r0', NULL, 'zalo', NULL, true, true, 1);
INSERT INTO tingting.telegram_chats VALUES
	('42', NULL, '{"2027-01-02 11:35:41.217581+00","2027-01-02 11:35:42.322693+00"}'),
	('-1001000000001', NULL, '{"2027-01-02 11:35:41.219738+00","2027-01-02 11:35:42.3196+00","2027-01-02 11:35:45.312919+00","2027-01-02 11:35:50.331708+00","2027-01-02 11:36:00.346342+00"}');
INSERT INTO tingting.transactions OVERRIDING SYSTEM VALUE VALUES
	(1, 1000, '2027-01-02 11:35:41+00', '2027-01-02 11:35:42+00', '2027-01-02 11:35:41.170265+00', -6083237698058084223, 1, false, 'matched', '', 'in', 'sepay', '0000111122', '', 'FT00000000000001', '', 'TT4HYX3V2', 'TT4HYX3V2', NULL, 'sepay.webhook', 1000, '', '{TT4HYX3V2}', NULL, '', false, false, false, 2, DEFAULT),
	(2, 2000, '2027-01-02 11:35:42+00', '2027-01-02 11:35:43+00', '2027-01-02 11:35:42.255421+00', 987945453269215039, 2, false, 'matched', '', 'in', 'sepay', '0000111122', '', 'FT00000000000002', '', 'TT5X8QF5N', 'TT5X8QF5N', NULL, 'sepay.webhook', 2000, '', '{TT5X8QF5N}', NULL, '', false, false, false, 2, DEFAULT),
	(3, 3000, '2027-01-02 11:35:45+00', '2027-01-02 11:35:46+00', '2027-01-02 11:35:45.277363+00', -6368912046498179937, 3, false, 'matched', '', 'in', 'sepay', '0000111122', '', 'FT00000000000003', '', 'TT7HM9YJP', 'TT7HM9YJP', NULL, 'sepay.webhook', 3000, '', '{TT7HM9YJP}', NULL, '', true, false, false, 4, DEFAULT),
	(4, 6000, '2027-01-02 11:35:58+00', '2027-01-02 11:35:59+00', '2027-01-02 11:35:58.330857+00', -1130848755362947547, 6, false, 'matched', '', 'in', 'sepay', '0000111122', '', 'FT00000000000004', '', 'TT63K6X4M', 'TT63K6X4M', NULL, 'sepay.webhook', 6000, '', '{TT63K6X4M}', NULL, '', false, false, false, 2, DEFAULT);
INSERT INTO tingting.zalo_new_pair VALUES
	('5I4KZ275WE24T4QPM2RZTX2ROJ', NULL, '2000000000000000002');
INSERT INTO tingting.zalo_sends VALUES
	('f5aaef477daffb5756429508ebbad666n0r0', 'sent', 'msg_id zbs1', '0900000001', '{"name": "done", "amount": 1000}', '2027-01-02 11:35:41.232397+00'),
	('7027258053427b474cb83478aa0d4e0cn0r0', 'unknown', 'no clear answer from Zalo: EOF', '0900000002', '{"name": "unknown", "amount": 2000}', '2027-01-02 11:35:42.323943+00');
SELECT pg_catalog.setval('tingting.alerts_id_seq', 1, false);
SELECT pg_catalog.setval('tingting.allocations_id_seq', 6, true);
SELECT pg_catalog.setval('tingting.audit_log_id_seq', 7, true);
SELECT pg_catalog.setval('tingting.events_id_seq', 16, true);
SELECT pg_catalog.setval('tingting.migrations_id_seq', 16, true);
SELECT pg_catalog.setval('tingting.orders_id_seq', 7, true);
SELECT pg_catalog.setval('tingting.people_id_seq', 1, true);
SELECT pg_catalog.setval('tingting.runs_id_seq', 39, true);
SELECT pg_catalog.setval('tingting.task_queue_id_seq', 73, true);
SELECT pg_catalog.setval('tingting.transactions_id_seq', 4, true);
SELECT pg_catalog.setval('tingting.unreadable_bodies_id_seq', 1, false);
ALTER TABLE ONLY tingting.alerts
    ADD CONSTRAINT alerts_key_key UNIQUE (key);
ALTER TABLE ONLY tingting.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.allocations
    ADD CONSTRAINT allocations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.audit_log
    ADD CONSTRAINT audit_log_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.awake_time
    ADD CONSTRAINT awake_time_pkey PRIMARY KEY (month);
ALTER TABLE ONLY tingting.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.events
    ADD CONSTRAINT events_position_key UNIQUE ("position");
ALTER TABLE ONLY tingting.logins
    ADD CONSTRAINT logins_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.migration_lock
    ADD CONSTRAINT migration_lock_pkey PRIMARY KEY (lock_id);
ALTER TABLE ONLY tingting.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.notices_off
    ADD CONSTRAINT notices_off_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY tingting.orders
    ADD CONSTRAINT orders_code_key UNIQUE (code);
ALTER TABLE ONLY tingting.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.orders
    ADD CONSTRAINT orders_reference_key UNIQUE (reference);
ALTER TABLE ONLY tingting.people
    ADD CONSTRAINT people_name_taken UNIQUE (name_key);
ALTER TABLE ONLY tingting.people
    ADD CONSTRAINT people_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.people
    ADD CONSTRAINT people_telegram_id_key UNIQUE (telegram_id) DEFERRABLE;
ALTER TABLE ONLY tingting.reconciliations
    ADD CONSTRAINT reconciliations_pkey PRIMARY KEY (gateway);
ALTER TABLE ONLY tingting.replaced_keys
    ADD CONSTRAINT replaced_keys_pkey PRIMARY KEY (old_key, new_key);
ALTER TABLE ONLY tingting.restores
    ADD CONSTRAINT restores_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY tingting.reversals
    ADD CONSTRAINT reversals_pkey PRIMARY KEY (transaction_id);
ALTER TABLE ONLY tingting.rules
    ADD CONSTRAINT rules_pkey PRIMARY KEY (name);
ALTER TABLE ONLY tingting.run_actions
    ADD CONSTRAINT run_actions_pkey PRIMARY KEY (run_key, number);
ALTER TABLE ONLY tingting.runs
    ADD CONSTRAINT runs_key_key UNIQUE (key);
ALTER TABLE ONLY tingting.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.sheet_tabs
    ADD CONSTRAINT sheet_tabs_pkey PRIMARY KEY (spreadsheet, name);
ALTER TABLE ONLY tingting.sightings
    ADD CONSTRAINT sightings_pkey PRIMARY KEY (external_id, gateway, road, amount, account);
ALTER TABLE ONLY tingting.sightings
    ADD CONSTRAINT sightings_transaction_id_road_key UNIQUE (transaction_id, road);
ALTER TABLE ONLY tingting.sweeps
    ADD CONSTRAINT sweeps_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY tingting.task_lanes
    ADD CONSTRAINT task_lanes_pkey PRIMARY KEY (kind);
ALTER TABLE ONLY tingting.task_queue
    ADD CONSTRAINT task_queue_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.telegram_chats
    ADD CONSTRAINT telegram_chats_pkey PRIMARY KEY (chat);
ALTER TABLE ONLY tingting.telegram_messages
    ADD CONSTRAINT telegram_messages_pkey PRIMARY KEY (chat, message_id);
ALTER TABLE ONLY tingting.telegram_webhooks
    ADD CONSTRAINT telegram_webhooks_pkey PRIMARY KEY (bot);
ALTER TABLE ONLY tingting.transactions
    ADD CONSTRAINT transactions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.unreadable_bodies
    ADD CONSTRAINT unreadable_bodies_digest_key UNIQUE (digest);
ALTER TABLE ONLY tingting.unreadable_bodies
    ADD CONSTRAINT unreadable_bodies_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.woo_orders
    ADD CONSTRAINT woo_orders_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.woo_poll
    ADD CONSTRAINT woo_poll_pkey PRIMARY KEY (one);
ALTER TABLE ONLY tingting.zalo_new_pair
    ADD CONSTRAINT zalo_new_pair_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.zalo_oa_token
    ADD CONSTRAINT zalo_oa_token_pkey PRIMARY KEY (oa_id);
ALTER TABLE ONLY tingting.zalo_sends
    ADD CONSTRAINT zalo_sends_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.zalo_token_events
    ADD CONSTRAINT zalo_token_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.zalo_used_consent
    ADD CONSTRAINT zalo_used_consent_pkey PRIMARY KEY (nonce);
CREATE INDEX allocations_order ON tingting.allocations USING btree (order_id);
CREATE INDEX allocations_transaction ON tingting.allocations USING btree (transaction_id);
CREATE INDEX audit_log_from_order ON tingting.audit_log USING btree (from_order_id) WHERE (from_order_id IS NOT NULL);
CREATE INDEX audit_log_order ON tingting.audit_log USING btree (order_id);
CREATE INDEX audit_log_transaction ON tingting.audit_log USING btree (transaction_id);
CREATE UNIQUE INDEX events_key ON tingting.events USING btree (idempotency_key) WHERE (idempotency_key IS NOT NULL);
CREATE INDEX logins_by_person ON tingting.logins USING btree (person_id);
CREATE INDEX orders_awaiting_due ON tingting.orders USING btree (due_at) WHERE awaits_due;
CREATE INDEX orders_by_due ON tingting.orders USING btree (due_at) WHERE (due_at IS NOT NULL);
CREATE INDEX orders_clues ON tingting.orders USING gin (clues) WITH (gin_pending_list_limit='64') WHERE (owed > 0);
CREATE INDEX orders_created ON tingting.orders USING btree (created_at);
CREATE INDEX orders_deposit_owed ON tingting.orders USING btree (((deposit - paid))) WHERE ((owed > 0) AND (paid < deposit));
CREATE INDEX orders_holding ON tingting.orders USING btree (id) WHERE (cancelled AND (paid > 0));
CREATE INDEX orders_overdue ON tingting.orders USING btree (due_at) WHERE ((owed > 0) AND (due_at IS NOT NULL));
CREATE INDEX orders_overdue_listed ON tingting.orders USING btree (id) WHERE ((owed > 0) AND (due_at IS NOT NULL));
CREATE INDEX orders_overdue_status ON tingting.orders USING btree (status, id) WHERE ((owed > 0) AND (due_at IS NOT NULL));
CREATE INDEX orders_owed ON tingting.orders USING btree (owed) WHERE (owed > 0);
CREATE UNIQUE INDEX orders_request_key ON tingting.orders USING btree (request_key) WHERE (request_key IS NOT NULL);
CREATE INDEX orders_status ON tingting.orders USING btree (status, id) WHERE (status <> 'paid'::text);
CREATE INDEX orders_updated ON tingting.orders USING btree (updated_at);
CREATE INDEX orders_words ON tingting.orders USING gin (tingting.order_words(code, folded, amount, deposit)) WITH (gin_pending_list_limit='64');
CREATE UNIQUE INDEX people_by_password ON tingting.people USING btree (by_password) WHERE by_password;
CREATE INDEX run_actions_ended ON tingting.run_actions USING btree (ended) WHERE (ended IS NOT NULL);
CREATE INDEX runs_by_age ON tingting.runs USING btree (start_at);
CREATE INDEX runs_of_order ON tingting.runs USING btree (order_code, id) WHERE (order_code IS NOT NULL);
CREATE INDEX runs_of_rule ON tingting.runs USING btree (rule, id);
CREATE INDEX runs_unstarted ON tingting.runs USING btree (state, rule) WHERE (state = ANY (ARRAY['waiting'::text, 'failed'::text]));
CREATE INDEX task_queue_cancelled ON tingting.task_queue USING btree (id) WHERE cancelled;
CREATE INDEX task_queue_failed ON tingting.task_queue USING btree (id) WHERE ((finished_at IS NOT NULL) AND (errors IS NOT NULL) AND (NOT cancelled));
CREATE UNIQUE INDEX task_queue_key ON tingting.task_queue USING btree (idempotency_key) WHERE (idempotency_key IS NOT NULL);
CREATE INDEX task_queue_open ON tingting.task_queue USING btree (lane, run_at, id) WHERE (finished_at IS NULL);
CREATE INDEX task_queue_settled ON tingting.task_queue USING btree (finished_at) WHERE ((finished_at IS NOT NULL) AND ((errors IS NULL) OR cancelled));
CREATE INDEX task_queue_skipped ON tingting.task_queue USING btree (id) WHERE starts_with(answer, 'skipped: '::text);
CREATE INDEX telegram_messages_age ON tingting.telegram_messages USING btree (first_tap);
CREATE INDEX transactions_account ON tingting.transactions USING btree (account);
CREATE INDEX transactions_booked ON tingting.transactions USING btree (booked_at, id);
CREATE INDEX transactions_debits ON tingting.transactions USING btree (booked_at, id) WHERE (direction = 'out'::text);
CREATE INDEX transactions_debits_listed ON tingting.transactions USING btree (status, id) WHERE (direction = 'out'::text);
CREATE UNIQUE INDEX transactions_entry_key ON tingting.transactions USING btree (entry_key) WHERE (entry_key IS NOT NULL);
CREATE INDEX transactions_gateway ON tingting.transactions USING btree (gateway, id);
CREATE INDEX transactions_labelled ON tingting.transactions USING btree (label, booked_at) WHERE (label <> ''::text);
CREATE INDEX transactions_labelled_listed ON tingting.transactions USING btree (label, id) WHERE (label <> ''::text);
CREATE INDEX transactions_likeness ON tingting.transactions USING btree (likeness, booked_at);
CREATE INDEX transactions_named ON tingting.transactions USING gin (named) WITH (fastupdate=off) WHERE (status = 'review'::text);
CREATE INDEX transactions_reference ON tingting.transactions USING btree (tingting.reference_key(reference), booked_at);
CREATE INDEX transactions_related ON tingting.transactions USING btree (related_id) WHERE (related_id IS NOT NULL);
CREATE INDEX transactions_road ON tingting.transactions USING btree (road, amount, booked_at);
CREATE INDEX transactions_status ON tingting.transactions USING btree (status, id) WHERE (status <> 'matched'::text);
CREATE INDEX transactions_virtual ON tingting.transactions USING btree (upper(virtual_account), id) WHERE (virtual_account <> ''::text);
CREATE INDEX transactions_waiting ON tingting.transactions USING btree (booked_at, id) WHERE waits;
CREATE INDEX transactions_waiting_listed ON tingting.transactions USING btree (direction, id) WHERE waits;
CREATE INDEX transactions_waiting_since ON tingting.transactions USING btree (created_at) WHERE waits;
CREATE INDEX transactions_words ON tingting.transactions USING gin (tingting.transaction_words(folded, reference, amount)) WITH (gin_pending_list_limit='64') WHERE (status <> 'pending'::text);
CREATE INDEX woo_orders_open ON tingting.woo_orders USING btree (read_at) WHERE open;
CREATE INDEX woo_orders_trouble ON tingting.woo_orders USING btree (id) WHERE (trouble <> ''::text);
CREATE INDEX zalo_new_pair_waiting ON tingting.zalo_new_pair USING btree (id) WHERE (sealed IS NOT NULL);
CREATE INDEX zalo_sends_by_age ON tingting.zalo_sends USING btree (created_at);
CREATE INDEX zalo_token_events_by_oa ON tingting.zalo_token_events USING btree (oa_id, id);
CREATE INDEX zalo_token_events_unhandled ON tingting.zalo_token_events USING btree (oa_id) WHERE ((status = 'dead'::text) AND (handled_at IS NULL));
CREATE STATISTICS tingting.transactions_kinds (mcv) ON status, direction FROM tingting.transactions;
CREATE TRIGGER fill BEFORE INSERT ON tingting.task_queue FOR EACH ROW EXECUTE FUNCTION tingting.fill_task();
CREATE TRIGGER keep BEFORE DELETE OR UPDATE OR TRUNCATE ON tingting.allocations FOR EACH STATEMENT EXECUTE FUNCTION tingting.refuse('rows are never deleted or changed');
CREATE TRIGGER keep BEFORE DELETE OR UPDATE OR TRUNCATE ON tingting.audit_log FOR EACH STATEMENT EXECUTE FUNCTION tingting.refuse('rows are never deleted or changed');
CREATE TRIGGER keep BEFORE DELETE OR TRUNCATE ON tingting.orders FOR EACH STATEMENT EXECUTE FUNCTION tingting.refuse('rows are never deleted; cancel the order instead');
CREATE TRIGGER keep BEFORE DELETE OR UPDATE OR TRUNCATE ON tingting.sightings FOR EACH STATEMENT EXECUTE FUNCTION tingting.refuse('rows are never deleted or changed');
CREATE TRIGGER keep BEFORE DELETE OR TRUNCATE ON tingting.transactions FOR EACH STATEMENT EXECUTE FUNCTION tingting.refuse('rows are never deleted; ignore the transaction instead');
CREATE TRIGGER keep_amount BEFORE UPDATE OF amount, direction ON tingting.transactions FOR EACH STATEMENT EXECUTE FUNCTION tingting.refuse('the amount and the direction are never changed');
CREATE TRIGGER move_timer AFTER DELETE OR UPDATE OF state, start_at ON tingting.runs FOR EACH ROW WHEN ((old.state = 'waiting'::text)) EXECUTE FUNCTION tingting.keep_timer();
CREATE TRIGGER raise_version BEFORE UPDATE ON tingting.orders FOR EACH ROW WHEN (((new.version <= old.version) AND ((new.amount <> old.amount) OR (new.deposit <> old.deposit) OR (new.cancelled <> old.cancelled)))) EXECUTE FUNCTION tingting.refuse('a change must raise the version; is this an older Tingting?');
CREATE TRIGGER raise_version BEFORE UPDATE ON tingting.transactions FOR EACH ROW WHEN (((new.version <= old.version) AND ((new.status IS DISTINCT FROM old.status) OR (new.order_id IS DISTINCT FROM old.order_id)))) EXECUTE FUNCTION tingting.refuse('a change must raise the version; is this an older Tingting?');
CREATE TRIGGER set_timer AFTER INSERT ON tingting.runs FOR EACH ROW WHEN ((new.state = 'waiting'::text)) EXECUTE FUNCTION tingting.keep_timer();
CREATE CONSTRAINT TRIGGER sums_agree AFTER INSERT ON tingting.allocations DEFERRABLE INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION tingting.check_sums();
CREATE CONSTRAINT TRIGGER sums_agree AFTER UPDATE ON tingting.orders DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN ((new.paid <> old.paid)) EXECUTE FUNCTION tingting.check_sums();
CREATE CONSTRAINT TRIGGER sums_agree AFTER UPDATE ON tingting.transactions DEFERRABLE INITIALLY DEFERRED FOR EACH ROW WHEN ((new.allocated <> old.allocated)) EXECUTE FUNCTION tingting.check_sums();
ALTER TABLE ONLY tingting.allocations
    ADD CONSTRAINT allocations_order_id_fkey FOREIGN KEY (order_id) REFERENCES tingting.orders(id);
ALTER TABLE ONLY tingting.allocations
    ADD CONSTRAINT allocations_transaction_id_fkey FOREIGN KEY (transaction_id) REFERENCES tingting.transactions(id);
ALTER TABLE ONLY tingting.audit_log
    ADD CONSTRAINT audit_log_from_order_id_fkey FOREIGN KEY (from_order_id) REFERENCES tingting.orders(id);
ALTER TABLE ONLY tingting.audit_log
    ADD CONSTRAINT audit_log_order_id_fkey FOREIGN KEY (order_id) REFERENCES tingting.orders(id);
ALTER TABLE ONLY tingting.audit_log
    ADD CONSTRAINT audit_log_transaction_id_fkey FOREIGN KEY (transaction_id) REFERENCES tingting.transactions(id);
ALTER TABLE ONLY tingting.logins
    ADD CONSTRAINT logins_person_id_fkey FOREIGN KEY (person_id) REFERENCES tingting.people(id) ON DELETE CASCADE;
ALTER TABLE ONLY tingting.reversals
    ADD CONSTRAINT reversals_transaction_id_fkey FOREIGN KEY (transaction_id) REFERENCES tingting.transactions(id);
ALTER TABLE ONLY tingting.run_actions
    ADD CONSTRAINT run_actions_run_key_fkey FOREIGN KEY (run_key) REFERENCES tingting.runs(key) ON DELETE CASCADE;
ALTER TABLE ONLY tingting.sightings
    ADD CONSTRAINT sightings_transaction_id_fkey FOREIGN KEY (transaction_id) REFERENCES tingting.transactions(id);
ALTER TABLE ONLY tingting.transactions
    ADD CONSTRAINT transactions_order_id_fkey FOREIGN KEY (order_id) REFERENCES tingting.orders(id);
ALTER TABLE ONLY tingting.transactions
    ADD CONSTRAINT transactions_related_id_fkey FOREIGN KEY (related_id) REFERENCES tingting.transactions(id);
