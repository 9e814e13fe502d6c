-- What the released binary (commit ad3ac94) stored for a shop of invented orders, from pg_dump. answers.json is what it answered.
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
	review_reason text
);
CREATE FUNCTION tingting.enqueue(kind text, payload jsonb, key text DEFAULT NULL::text, run_at timestamp with time zone DEFAULT NULL::timestamp with time zone) RETURNS bigint
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$SELECT task_id FROM tingting.submit_task(kind, payload, key, run_at)$$;
CREATE FUNCTION tingting.money_is_well_formed(amount bigint, direction text, status text, order_id bigint) RETURNS boolean
    LANGUAGE plpgsql IMMUTABLE
    AS $$
BEGIN
    RETURN amount > 0 AND direction IN ('in', 'out')
        AND CASE WHEN order_id IS NULL THEN status IN ('pending', 'unmatched', 'review', 'ignored') ELSE status = 'matched' END;
END $$;
CREATE FUNCTION tingting.recognise(r tingting.report) RETURNS text
    LANGUAGE plpgsql
    AS $$
DECLARE
    signed bigint := CASE r.direction WHEN 'in' THEN r.amount ELSE -r.amount END;
    known record;
    changed boolean := false;
    twin bigint;
BEGIN
    FOR known IN SELECT s.road, s.transaction_id, s.amount = signed AND s.account = r.account AS same
                 FROM tingting.sightings s WHERE s.external_id = r.id AND s.gateway = r.gateway LOOP
        IF known.same AND known.road = r.road THEN
            RETURN 'repeat';
        ELSIF NOT known.same THEN
            changed := true;
        ELSIF NOT EXISTS (SELECT FROM tingting.sightings s WHERE s.transaction_id = known.transaction_id AND s.road = r.road) THEN
            twin := known.transaction_id;
        END IF;
    END LOOP;
    -- A transaction that this road has reported already is another transfer, however alike.
    -- The row comparisons and the || keep the plan on the likeness index.
    IF twin IS NULL AND NOT changed THEN
        SELECT t.id INTO twin FROM tingting.transactions t
        WHERE (t.likeness, t.booked_at) > (r.likeness, r.booked_at - interval '24 hours')
          AND (t.likeness, t.booked_at) < (r.likeness, r.booked_until)
          AND t.booked_until > r.booked_at AND t.direction = r.direction AND t.amount = r.amount AND t.account = r.account
          AND t.reference || '' = r.reference AND replace(t.folded, ' ', '') = replace(r.folded, ' ', '')
          AND NOT EXISTS (SELECT FROM tingting.sightings s WHERE s.transaction_id = t.id AND s.road = r.road OFFSET 0)
        ORDER BY t.booked_until - t.booked_at, t.id LIMIT 1;
    END IF;
    IF twin IS NULL THEN
        RETURN CASE WHEN changed THEN 'changed_repeat' ELSE 'new' END;
    END IF;
    INSERT INTO tingting.sightings (transaction_id, amount, external_id, gateway, road, account, raw)
    VALUES (twin, signed, r.id, r.gateway, r.road, r.account, r.raw);
    -- Keep the finer time, or a third road could pair a different transfer of the same day.
    UPDATE tingting.transactions SET booked_at = r.booked_at, booked_until = r.booked_until
    WHERE id = twin AND booked_until - booked_at > r.booked_until - r.booked_at;
    IF r.order_reference <> '' THEN
        -- Only this road knows the order, so the money is matched again.
        UPDATE tingting.transactions SET order_reference = r.order_reference WHERE id = twin;
        INSERT INTO tingting.task_queue (kind, payload) VALUES ('ledger.match', to_jsonb(twin));
    END IF;
    RETURN 'paired';
END $$;
CREATE FUNCTION tingting.record_sightings(told json) RETURNS boolean[]
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    AS $$
DECLARE
    reports tingting.report[] := ARRAY(SELECT json_populate_recordset(NULL::tingting.report, told));
    fresh tingting.report[] := reports;
    made boolean[] := array_fill(true, ARRAY[cardinality(reports)]);
    r tingting.report;
    ids text[];
    likenesses bigint[];
    keys bigint[];
    was text;
BEGIN
    FOREACH r IN ARRAY reports LOOP
        ids := ids || r.id;
        likenesses := likenesses || r.likeness;
        keys := keys || ARRAY[hashtextextended(r.id, 0), r.likeness];
    END LOOP;
    -- Copies of one id, and two roads' copies of one transfer, take turns. In order, so that none deadlocks.
    PERFORM pg_advisory_xact_lock(key) FROM unnest(keys) key ORDER BY key;
    -- Most transfers are like no other, and are spared the searches.
    IF EXISTS (SELECT FROM tingting.sightings WHERE external_id = ANY (ids))
       OR EXISTS (SELECT FROM tingting.transactions WHERE likeness = ANY (likenesses)) THEN
        fresh := '{}';
        FOR i IN 1..cardinality(reports) LOOP
            r := reports[i];
            was := tingting.recognise(r);
            made[i] := was IN ('new', 'changed_repeat');
            IF made[i] THEN
                r.review_reason := nullif(was, 'new');
                fresh := fresh || r;
            END IF;
        END LOOP;
    END IF;
    WITH numbered AS (
        SELECT nextval('tingting.transactions_id_seq') AS number, * FROM unnest(fresh)
    ), money AS (
        INSERT INTO tingting.transactions (id, amount, booked_at, booked_until, likeness, quiet, review_reason, direction,
                                           gateway, account, virtual_account, reference, order_reference, memo, folded)
        OVERRIDING SYSTEM VALUE
        SELECT number, amount, booked_at, booked_until, likeness, quiet, coalesce(review_reason, ''), direction,
               gateway, account, virtual_account, reference, order_reference, memo, folded FROM numbered
    ), sighting AS (
        INSERT INTO tingting.sightings (transaction_id, amount, external_id, gateway, road, account, raw)
        SELECT number, CASE direction WHEN 'in' THEN amount ELSE -amount END, id, gateway, road, account, raw FROM numbered
    )
    INSERT INTO tingting.task_queue (kind, payload) SELECT 'ledger.match', to_jsonb(number) FROM numbered;
    RETURN made;
END $$;
CREATE FUNCTION tingting.refuse_delete() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    RAISE restrict_violation USING MESSAGE = format('rows of %s are never deleted; ignore the transaction instead', TG_TABLE_NAME);
END $$;
CREATE FUNCTION tingting.submit_task(kind text, payload jsonb, key text, run_at timestamp with time zone, OUT task_id bigint, OUT task_status text, OUT created boolean) RETURNS record
    LANGUAGE plpgsql
    AS $_$
DECLARE
    fields text[] := CASE kind WHEN 'telegram.send' THEN '{text}'::text[] WHEN 'webhook.send' THEN '{type,data}' END;
    problem text;
    same boolean;
BEGIN
    IF fields IS NULL THEN
        RAISE invalid_parameter_value USING CONSTRAINT = 'unknown_kind',
            MESSAGE = format('unknown kind "%s": use telegram.send or webhook.send', left(kind, 60));
    END IF;
    problem := CASE
        WHEN jsonb_typeof(payload) IS DISTINCT FROM 'object' THEN 'payload must be a JSON object'
        WHEN payload - fields <> '{}' THEN format('payload has the unknown field "%s": %s takes only %s',
            left((SELECT min(k) FROM jsonb_object_keys(payload - fields) k), 60), kind, array_to_string(fields, ' and '))
        WHEN kind = 'telegram.send' THEN CASE
            WHEN jsonb_typeof(payload -> 'text') IS DISTINCT FROM 'string' OR payload ->> 'text' !~ '\S'
                THEN 'payload.text must be a string that is not blank'
            -- Telegram counts UTF-16 units: a character beyond U+FFFF is two.
            WHEN length(regexp_replace(left(payload ->> 'text', 4097), '[\U00010000-\U0010FFFF]', '..', 'g')) > 4096
                THEN 'payload.text is longer than Telegram''s limit of 4096 characters'
            END
        WHEN jsonb_typeof(payload -> 'type') IS DISTINCT FROM 'string' OR payload ->> 'type' !~ '^[A-Za-z0-9_.-]{1,100}$'
            THEN 'payload.type must be a name such as stock.low: up to 100 letters, digits, dots, hyphens or underscores'
        WHEN NOT payload ? 'data' THEN 'payload.data is missing'
        WHEN octet_length(payload::text) > 1048576 THEN 'payload is larger than the limit of 1 MiB'
        END;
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
END $_$;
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
SET default_tablespace = '';
SET default_table_access_method = heap;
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
    CONSTRAINT audit_log_act_check CHECK ((act = ANY (ARRAY['change'::text, 'cancel'::text, 'cash'::text, 'refund'::text, 'assign'::text, 'move'::text, 'ignore'::text])))
);
ALTER TABLE tingting.audit_log ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME tingting.audit_log_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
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
    CONSTRAINT orders_amount_check CHECK ((amount > 0)),
    CONSTRAINT orders_check CHECK (((deposit >= 0) AND (deposit <= amount))),
    CONSTRAINT orders_code_check CHECK ((code ~ '^[A-Z][A-Z0-9]*$'::text)),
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
CREATE TABLE tingting.reconciliations (
    gateway text NOT NULL,
    turned_on_at timestamp with time zone DEFAULT now() NOT NULL,
    checked_at timestamp with time zone,
    pass_began_at timestamp with time zone,
    next_page integer DEFAULT 1 NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    failing_since timestamp with time zone,
    problem text DEFAULT ''::text NOT NULL,
    CONSTRAINT failures_have_a_start CHECK (((failures = 0) = (failing_since IS NULL))),
    CONSTRAINT only_a_pass_has_a_page CHECK (((pass_began_at IS NOT NULL) OR (next_page = 1))),
    CONSTRAINT reconciliations_next_page_check CHECK ((next_page >= 1))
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
CREATE TABLE tingting.task_lanes (
    kind text NOT NULL,
    owner bigint,
    closed_until timestamp with time zone DEFAULT '-infinity'::timestamp with time zone NOT NULL,
    rides_sweep boolean DEFAULT false NOT NULL,
    failures integer DEFAULT 0 NOT NULL,
    problem text DEFAULT ''::text NOT NULL
);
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
    CONSTRAINT status_is_consistent CHECK (tingting.task_is_consistent(status, finished_at, claim, lease_until))
)
WITH (fillfactor='45', autovacuum_vacuum_scale_factor='0.02');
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
    used_at timestamp with time zone NOT NULL
);
INSERT INTO tingting.alerts OVERRIDING SYSTEM VALUE VALUES
	(1, 'tasks-failed:telegram.send', '', 1798783916233490, 0, 1, 'Tác vụ telegram.send thất bại: 1', 'Tingting đã ngừng thử lại các tác vụ này.
Chi tiết: Telegram answered 400 Bad Request: text must be non-empty
Cần làm: xem bằng `tingting tasks`, khắc phục nguyên nhân, rồi chạy `tingting tasks retry ID` hoặc `tingting tasks cancel ID`.
https://shop.example/console', NULL, '2027-01-01 06:12:03.361309+00', '2027-01-01 06:11:56.651982+00', NULL, NULL, NULL, NULL),
	(2, 'review', '', 16, 4, 1, 'Giao dịch chờ xem xét: 4, tổng 773.001đ', 'Tingting không chắc số tiền này thuộc đơn nào, nên chưa tính vào đơn nào.
Cần làm: mở trang quản lý, rồi gán từng giao dịch vào đơn hoặc bỏ qua.
https://shop.example/console', NULL, '2027-01-01 06:12:03.361309+00', '2027-01-01 06:11:56.651982+00', NULL, NULL, NULL, NULL);
INSERT INTO tingting.audit_log OVERRIDING SYSTEM VALUE VALUES
	(1, '2027-01-01 06:11:53.131975+00', 'api', 'cancel', 6, NULL, NULL, NULL, NULL),
	(2, '2027-01-01 06:11:53.359981+00', 'api', 'ignore', NULL, NULL, 8, NULL, NULL),
	(3, '2027-01-01 06:11:53.477413+00', 'api', 'move', 8, 7, 9, NULL, NULL),
	(4, '2027-01-01 06:11:53.634634+00', 'api', 'cash', 9, NULL, 12, NULL, NULL),
	(5, '2027-01-01 06:11:53.658102+00', 'api', 'refund', 9, NULL, 13, NULL, NULL),
	(6, '2027-01-01 06:11:53.685471+00', 'api', 'assign', 9, NULL, 10, NULL, NULL),
	(7, '2027-01-01 06:11:53.704855+00', 'api', 'change', 7, NULL, NULL, '{"amount": 400000, "deposit": 0}', '{"amount": 450000, "deposit": 0}');
INSERT INTO tingting.migration_lock VALUES
	(4097083626, false, NULL, NULL, NULL, '2027-01-01 06:11:52.428378+00');
INSERT INTO tingting.migrations VALUES
	(1, 0, true, '2027-01-01 06:11:51.866083'),
	(2, 1, true, '2027-01-01 06:11:51.984296'),
	(3, 2, true, '2027-01-01 06:11:52.060198'),
	(4, 3, true, '2027-01-01 06:11:52.276379'),
	(5, 4, true, '2027-01-01 06:11:52.359105'),
	(6, 5, true, '2027-01-01 06:11:52.396197'),
	(7, 6, true, '2027-01-01 06:11:52.415708');
INSERT INTO tingting.orders OVERRIDING SYSTEM VALUE VALUES
	(1, 'TT4HR7Q3T', true, 'Chị Mai, áo dài', 'CHI MAI AO DAI', NULL, 350000, 0, 350000, 0, 0, false, DEFAULT, 1, '2027-01-01 06:11:52.486151+00'),
	(2, 'TT3KF5HXM', true, 'partial', 'PARTIAL', NULL, 500000, 0, 500000, 0, 100000, false, DEFAULT, 2, '2027-01-01 06:11:52.50951+00'),
	(3, 'DH1', false, 'deposited', 'DEPOSITED', NULL, 900000, 300000, 900000, 300000, 300000, false, DEFAULT, 2, '2027-01-01 06:11:52.682113+00'),
	(4, 'TT7VXF7HT', true, 'paid', 'PAID', NULL, 250000, 0, 250000, 0, 250000, false, DEFAULT, 2, '2027-01-01 06:11:52.832634+00'),
	(5, 'TT3MGG35Y', true, 'overpaid', 'OVERPAID', NULL, 120000, 0, 120000, 0, 150000, false, DEFAULT, 2, '2027-01-01 06:11:52.940048+00'),
	(6, 'TT2KJJ9MG', true, 'cancelled', 'CANCELLED', NULL, 200000, 0, 200000, 0, 50000, true, DEFAULT, 3, '2027-01-01 06:11:53.025981+00'),
	(8, 'DH2', false, 'moved to', 'MOVED TO', NULL, 400000, 0, 400000, 0, 400000, false, DEFAULT, 2, '2027-01-01 06:11:53.385763+00'),
	(9, 'TT69FRRVT', true, 'cash and refunds', 'CASH AND REFUNDS', NULL, 600000, 0, 600000, 0, 470000, false, DEFAULT, 4, '2027-01-01 06:11:53.623432+00'),
	(7, 'TT75Q984M', true, 'moved from', 'MOVED FROM', NULL, 450000, 0, 400000, 0, 0, false, DEFAULT, 4, '2027-01-01 06:11:53.373985+00'),
	(11, 'TT3MRP4P2', true, 'paid at the last moment', 'PAID AT THE LAST MOMENT', NULL, 90000, 0, 90000, 0, 0, false, DEFAULT, 1, '2027-01-01 06:11:56.484524+00'),
	(10, 'TT74TFYQH', true, 'paid while the shop was down', 'PAID WHILE THE SHOP WAS DOWN', NULL, 80000, 0, 80000, 0, 80000, false, DEFAULT, 2, '2027-01-01 06:11:56.46831+00');
INSERT INTO tingting.sightings VALUES
	(1, 100000, '2027-01-01 06:11:52.526883+00', '1', 'sepay', 'sepay.webhook', '0000111122', '\x7b226163636f756e744e756d626572223a2230303030313131313232222c22616363756d756c61746564223a302c22636f6465223a6e756c6c2c22636f6e74656e74223a225454334b463548584d222c226465736372697074696f6e223a2242616e6b4150494e6f74696679205454334b463548584d222c2267617465776179223a224d4242616e6b222c226964223a312c227265666572656e6365436f6465223a2246543030303030303030303030303031222c227375624163636f756e74223a6e756c6c2c227472616e73616374696f6e44617465223a22323032372d30312d30312031323a31323a3532222c227472616e73666572416d6f756e74223a3130303030302c227472616e7366657254797065223a22696e227d'),
	(2, 300000, '2027-01-01 06:11:52.718906+00', '2', 'sepay', 'sepay.webhook', '0000111122', '\x7b226163636f756e744e756d626572223a2230303030313131313232222c22616363756d756c61746564223a302c22636f6465223a6e756c6c2c22636f6e74656e74223a22444831222c226465736372697074696f6e223a2242616e6b4150494e6f7469667920444831222c2267617465776179223a224d4242616e6b222c226964223a322c227265666572656e6365436f6465223a2246543030303030303030303030303032222c227375624163636f756e74223a6e756c6c2c227472616e73616374696f6e44617465223a22323032372d30312d30312031323a31333a3532222c227472616e73666572416d6f756e74223a3330303030302c227472616e7366657254797065223a22696e227d'),
	(3, 250000, '2027-01-01 06:11:52.845584+00', '3', 'sepay', 'sepay.webhook', '0000111122', '\x7b226163636f756e744e756d626572223a2230303030313131313232222c22616363756d756c61746564223a302c22636f6465223a6e756c6c2c22636f6e74656e74223a22636b20545437565846374854222c226465736372697074696f6e223a2242616e6b4150494e6f7469667920636b20545437565846374854222c2267617465776179223a224d4242616e6b222c226964223a332c227265666572656e6365436f6465223a2246543030303030303030303030303033222c227375624163636f756e74223a6e756c6c2c227472616e73616374696f6e44617465223a22323032372d30312d30312031323a31343a3532222c227472616e73666572416d6f756e74223a3235303030302c227472616e7366657254797065223a22696e227d'),
	(3, 250000, '2027-01-01 06:11:52.9074+00', '3', 'casso', 'casso.v2', '0000111122', '\x7b226572726f72223a302c2264617461223a7b226163636f756e744e756d626572223a2230303030313131313232222c22616d6f756e74223a3235303030302c2262616e6b416262726576696174696f6e223a224d4242222c2262616e6b4e616d65223a224d4242616e6b222c22636f756e7465724163636f756e7442616e6b4964223a22222c22636f756e7465724163636f756e7442616e6b4e616d65223a22222c22636f756e7465724163636f756e744e616d65223a22222c22636f756e7465724163636f756e744e756d626572223a22222c226465736372697074696f6e223a22636b20545437565846374854222c226964223a332c227265666572656e6365223a2246543030303030303030303030303033222c2272756e6e696e6742616c616e6365223a302c227472616e73616374696f6e4461746554696d65223a22323032372d30312d30312031323a31343a3532222c227669727475616c4163636f756e744e616d65223a22222c227669727475616c4163636f756e744e756d626572223a22227d7d'),
	(4, 150000, '2027-01-01 06:11:52.953028+00', '4', 'sepay', 'sepay.webhook', '0000111122', '\x7b226163636f756e744e756d626572223a2230303030313131313232222c22616363756d756c61746564223a302c22636f6465223a6e756c6c2c22636f6e74656e74223a225454334d4747333559222c226465736372697074696f6e223a2242616e6b4150494e6f74696679205454334d4747333559222c2267617465776179223a224d4242616e6b222c226964223a342c227265666572656e6365436f6465223a2246543030303030303030303030303034222c227375624163636f756e74223a6e756c6c2c227472616e73616374696f6e44617465223a22323032372d30312d30312031323a31353a3532222c227472616e73666572416d6f756e74223a3135303030302c227472616e7366657254797065223a22696e227d'),
	(5, 50000, '2027-01-01 06:11:53.03841+00', '5', 'sepay', 'sepay.webhook', '0000111122', '\x7b226163636f756e744e756d626572223a2230303030313131313232222c22616363756d756c61746564223a302c22636f6465223a6e756c6c2c22636f6e74656e74223a225454324b4a4a394d47222c226465736372697074696f6e223a2242616e6b4150494e6f74696679205454324b4a4a394d47222c2267617465776179223a224d4242616e6b222c226964223a352c227265666572656e6365436f6465223a2246543030303030303030303030303035222c227375624163636f756e74223a6e756c6c2c227472616e73616374696f6e44617465223a22323032372d30312d30312031323a31363a3533222c227472616e73666572416d6f756e74223a35303030302c227472616e7366657254797065223a22696e227d'),
	(6, 150000, '2027-01-01 06:11:53.16451+00', '6', 'sepay', 'sepay.webhook', '0000111122', '\x7b226163636f756e744e756d626572223a2230303030313131313232222c22616363756d756c61746564223a302c22636f6465223a6e756c6c2c22636f6e74656e74223a225454324b4a4a394d47222c226465736372697074696f6e223a2242616e6b4150494e6f74696679205454324b4a4a394d47222c2267617465776179223a224d4242616e6b222c226964223a362c227265666572656e6365436f6465223a2246543030303030303030303030303036222c227375624163636f756e74223a6e756c6c2c227472616e73616374696f6e44617465223a22323032372d30312d30312031323a31373a3533222c227472616e73666572416d6f756e74223a3135303030302c227472616e7366657254797065223a22696e227d'),
	(7, 77000, '2027-01-01 06:11:53.220835+00', '7', 'sepay', 'sepay.webhook', '0000111122', '\x7b226163636f756e744e756d626572223a2230303030313131313232222c22616363756d756c61746564223a302c22636f6465223a6e756c6c2c22636f6e74656e74223a226b686f6e6720676869206d61222c226465736372697074696f6e223a2242616e6b4150494e6f74696679206b686f6e6720676869206d61222c2267617465776179223a224d4242616e6b222c226964223a372c227265666572656e6365436f6465223a2246543030303030303030303030303037222c227375624163636f756e74223a6e756c6c2c227472616e73616374696f6e44617465223a22323032372d30312d30312031323a31383a3533222c227472616e73666572416d6f756e74223a37373030302c227472616e7366657254797065223a22696e227d'),
	(8, 5000, '2027-01-01 06:11:53.302305+00', '8', 'sepay', 'sepay.webhook', '0000111122', '\x7b226163636f756e744e756d626572223a2230303030313131313232222c22616363756d756c61746564223a302c22636f6465223a6e756c6c2c22636f6e74656e74223a226c6169207469656e20677569222c226465736372697074696f6e223a2242616e6b4150494e6f74696679206c6169207469656e20677569222c2267617465776179223a224d4242616e6b222c226964223a382c227265666572656e6365436f6465223a2246543030303030303030303030303038222c227375624163636f756e74223a6e756c6c2c227472616e73616374696f6e44617465223a22323032372d30312d30312031323a31393a3533222c227472616e73666572416d6f756e74223a353030302c227472616e7366657254797065223a22696e227d'),
	(9, 400000, '2027-01-01 06:11:53.403695+00', '9', 'sepay', 'sepay.webhook', '0000111122', '\x7b226163636f756e744e756d626572223a2230303030313131313232222c22616363756d756c61746564223a302c22636f6465223a6e756c6c2c22636f6e74656e74223a2254543735513938344d222c226465736372697074696f6e223a2242616e6b4150494e6f746966792054543735513938344d222c2267617465776179223a224d4242616e6b222c226964223a392c227265666572656e6365436f6465223a2246543030303030303030303030303039222c227375624163636f756e74223a6e756c6c2c227472616e73616374696f6e44617465223a22323032372d30312d30312031323a32303a3533222c227472616e73666572416d6f756e74223a3430303030302c227472616e7366657254797065223a22696e227d'),
	(10, -30000, '2027-01-01 06:11:53.510649+00', '10', 'sepay', 'sepay.webhook', '0000111122', '\x7b226163636f756e744e756d626572223a2230303030313131313232222c22616363756d756c61746564223a302c22636f6465223a6e756c6c2c22636f6e74656e74223a22686f616e207469656e205454334d4747333559222c226465736372697074696f6e223a2242616e6b4150494e6f7469667920686f616e207469656e205454334d4747333559222c2267617465776179223a224d4242616e6b222c226964223a31302c227265666572656e6365436f6465223a2246543030303030303030303030303130222c227375624163636f756e74223a6e756c6c2c227472616e73616374696f6e44617465223a22323032372d30312d30312031323a32313a3533222c227472616e73666572416d6f756e74223a33303030302c227472616e7366657254797065223a226f7574227d'),
	(11, -11000, '2027-01-01 06:11:53.568023+00', '11', 'sepay', 'sepay.webhook', '0000111122', '\x7b226163636f756e744e756d626572223a2230303030313131313232222c22616363756d756c61746564223a302c22636f6465223a6e756c6c2c22636f6e74656e74223a2270686920534d53222c226465736372697074696f6e223a2242616e6b4150494e6f746966792070686920534d53222c2267617465776179223a224d4242616e6b222c226964223a31312c227265666572656e6365436f6465223a2246543030303030303030303030303131222c227375624163636f756e74223a6e756c6c2c227472616e73616374696f6e44617465223a22323032372d30312d30312031323a32323a3533222c227472616e73666572416d6f756e74223a31313030302c227472616e7366657254797065223a226f7574227d'),
	(14, 250000, '2027-01-01 06:11:53.725299+00', '900', 'casso', 'casso.v1', '0000111122', '\x7b22616d6f756e74223a3235303030302c2262616e6b5f7375625f6163635f6964223a2230303030313131313232222c22636f72726573706f6e736976654e616d65223a6e756c6c2c22637573756d5f62616c616e6365223a302c226465736372697074696f6e223a2243542044454e20636b20545437565846374854222c226964223a3930302c227375624163634964223a2230303030313131313232222c22746964223a2246543030303030303030303030303033222c227669727475616c4163636f756e74223a6e756c6c2c227768656e223a22323032372d30312d30312031323a31343a3532227d'),
	(15, 250001, '2027-01-01 06:11:53.781728+00', '3', 'sepay', 'sepay.webhook', '0000111122', '\x7b226163636f756e744e756d626572223a2230303030313131313232222c22616363756d756c61746564223a302c22636f6465223a6e756c6c2c22636f6e74656e74223a22636b20545437565846374854222c226465736372697074696f6e223a2242616e6b4150494e6f7469667920636b20545437565846374854222c2267617465776179223a224d4242616e6b222c226964223a332c227265666572656e6365436f6465223a2246543030303030303030303030303033222c227375624163636f756e74223a6e756c6c2c227472616e73616374696f6e44617465223a22323032372d30312d30312031323a31343a3532222c227472616e73666572416d6f756e74223a3235303030312c227472616e7366657254797065223a22696e227d'),
	(16, 123000, '2027-01-01 06:11:53.869237+00', '12', 'sepay', 'sepay.webhook', '0000111122', '\x7b226163636f756e744e756d626572223a2230303030313131313232222c22616363756d756c61746564223a302c22636f6465223a6e756c6c2c22636f6e74656e74223a22444831222c226465736372697074696f6e223a2242616e6b4150494e6f7469667920444831222c2267617465776179223a224d4242616e6b222c226964223a31322c227265666572656e6365436f6465223a2246543030303030303030303030303132222c227375624163636f756e74223a6e756c6c2c227472616e73616374696f6e44617465223a22323032372d30312d30312031323a32333a3533222c227472616e73666572416d6f756e74223a3132333030302c227472616e7366657254797065223a22696e227d'),
	(17, 80000, '2027-01-01 06:11:56.654041+00', '13', 'sepay', 'sepay.webhook', '0000111122', '\x7b226163636f756e744e756d626572223a2230303030313131313232222c22616363756d756c61746564223a302c22636f6465223a6e756c6c2c22636f6e74656e74223a22545437345446595148222c226465736372697074696f6e223a2242616e6b4150494e6f7469667920545437345446595148222c2267617465776179223a224d4242616e6b222c226964223a31332c227265666572656e6365436f6465223a2246543030303030303030303030303133222c227375624163636f756e74223a6e756c6c2c227472616e73616374696f6e44617465223a22323032372d30312d30312031323a32343a3536222c227472616e73666572416d6f756e74223a38303030302c227472616e7366657254797065223a22696e227d'),
	(18, 90000, '2027-01-01 06:11:58.364753+00', '14', 'sepay', 'sepay.webhook', '0000111122', '\x7b226163636f756e744e756d626572223a2230303030313131313232222c22616363756d756c61746564223a302c22636f6465223a6e756c6c2c22636f6e74656e74223a225454334d5250345032207374696c6c2070656e64696e67222c226465736372697074696f6e223a2242616e6b4150494e6f74696679205454334d5250345032207374696c6c2070656e64696e67222c2267617465776179223a224d4242616e6b222c226964223a31342c227265666572656e6365436f6465223a2246543030303030303030303030303134222c227375624163636f756e74223a6e756c6c2c227472616e73616374696f6e44617465223a22323032372d30312d30312031323a32353a3538222c227472616e73666572416d6f756e74223a39303030302c227472616e7366657254797065223a22696e227d');
INSERT INTO tingting.task_lanes VALUES
	('ledger.match', NULL, '2027-01-01 06:11:58.558349+00', false, 0, ''),
	('telegram.send', NULL, '2027-01-01 06:11:58.558349+00', false, 1, ''),
	('webhook.send', NULL, '2027-01-01 06:11:58.558349+00', false, 2, '');
INSERT INTO tingting.task_queue OVERRIDING SYSTEM VALUE VALUES
	(4, '2027-01-01 06:11:52.586084+00', '2027-01-01 06:11:52.586084+00', '2027-01-01 06:11:52.694859+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'telegram.send', '{"text": "✅ +100.000đ · đơn TT3KF5HXM (partial)\nCòn thiếu 400.000đ"}', NULL, NULL),
	(1, '2027-01-01 06:11:52.526883+00', '2027-01-01 06:11:52.526883+00', '2027-01-01 06:11:52.586084+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'ledger.match', '1', NULL, NULL),
	(6, '2027-01-01 06:11:52.760087+00', '2027-01-01 06:11:52.760087+00', '2027-01-01 06:11:52.837512+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"id": 2, "memo": "DH1", "amount": 300000, "status": "matched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:13:52+07:00", "direction": "in", "order_code": "DH1", "bank_reference": "FT00000000000002"}, "type": "transaction.received"}', NULL, NULL),
	(2, '2027-01-01 06:11:52.586084+00', '2027-01-01 06:11:52.586084+00', '2027-01-01 06:11:52.679812+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"id": 1, "memo": "TT3KF5HXM", "amount": 100000, "status": "matched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:12:52+07:00", "direction": "in", "order_code": "TT3KF5HXM", "bank_reference": "FT00000000000001"}, "type": "transaction.received"}', NULL, NULL),
	(3, '2027-01-01 06:11:52.586084+00', '2027-01-01 06:11:52.586084+00', '2027-01-01 06:11:52.679812+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"qr": "00020101021238540010A00000072701240006970422011000001111220208QRIBFTTA530370454064000005802VN62130809TT3KF5HXM63043EEE", "code": "TT3KF5HXM", "paid": 100000, "amount": 500000, "status": "partial", "deposit": 0, "pay_url": "https://shop.example/pay/TT3KF5HXM/5GuLsykMZmhGvTCpUm2eJGuM", "version": 2, "reference": "partial", "created_at": "2027-01-01T13:11:52.50951+07:00", "transactions": [{"id": 1, "memo": "TT3KF5HXM", "amount": 100000, "status": "matched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:12:52+07:00", "direction": "in", "order_code": "TT3KF5HXM", "bank_reference": "FT00000000000001"}]}, "type": "order.partial"}', NULL, NULL),
	(5, '2027-01-01 06:11:52.718906+00', '2027-01-01 06:11:52.718906+00', '2027-01-01 06:11:52.760087+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'ledger.match', '2', NULL, NULL),
	(8, '2027-01-01 06:11:52.760087+00', '2027-01-01 06:11:52.760087+00', '2027-01-01 06:11:52.862766+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'telegram.send', '{"text": "✅ +300.000đ · đơn DH1 (deposited)\nĐã đủ cọc, còn lại 600.000đ"}', NULL, NULL),
	(7, '2027-01-01 06:11:52.760087+00', '2027-01-01 06:11:52.760087+00', '2027-01-01 06:11:52.837512+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"qr": "00020101021238540010A00000072701240006970422011000001111220208QRIBFTTA530370454066000005802VN62070803DH16304B95C", "code": "DH1", "paid": 300000, "amount": 900000, "status": "deposited", "deposit": 300000, "pay_url": "https://shop.example/pay/DH1/Cx_llOuRuBQ-vYiDCBAmzRX9", "version": 2, "reference": "deposited", "created_at": "2027-01-01T13:11:52.682113+07:00", "transactions": [{"id": 2, "memo": "DH1", "amount": 300000, "status": "matched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:13:52+07:00", "direction": "in", "order_code": "DH1", "bank_reference": "FT00000000000002"}]}, "type": "order.deposited"}', NULL, NULL),
	(9, '2027-01-01 06:11:52.845584+00', '2027-01-01 06:11:52.845584+00', '2027-01-01 06:11:52.884601+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'ledger.match', '3', NULL, NULL),
	(13, '2027-01-01 06:11:52.953028+00', '2027-01-01 06:11:52.953028+00', '2027-01-01 06:11:52.986365+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'ledger.match', '4', NULL, NULL),
	(17, '2027-01-01 06:11:53.03841+00', '2027-01-01 06:11:53.03841+00', '2027-01-01 06:11:53.088641+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'ledger.match', '5', NULL, NULL),
	(42, '2027-01-01 06:11:53.634634+00', '2027-01-01 06:11:53.634634+00', '2027-01-01 06:11:53.674132+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"qr": "", "code": "TT69FRRVT", "paid": 600000, "amount": 600000, "status": "paid", "deposit": 0, "pay_url": "https://shop.example/pay/TT69FRRVT/ZMJnrMxn1ULnyQRO0rkvoVAx", "version": 2, "reference": "cash and refunds", "created_at": "2027-01-01T13:11:53.623432+07:00", "transactions": [{"id": 12, "memo": "Tại quầy", "amount": 600000, "status": "matched", "account": "", "gateway": "cash", "booked_at": "2027-01-01T13:11:53+07:00", "direction": "in", "order_code": "TT69FRRVT", "bank_reference": ""}]}, "type": "order.paid"}', NULL, NULL),
	(49, '2027-01-01 06:11:53.820812+00', '2027-01-01 06:11:53.820812+00', '2027-01-01 06:11:53.887407+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"id": 15, "memo": "ck TT7VXF7HT", "amount": 250001, "status": "review", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:14:52+07:00", "direction": "in", "order_code": null, "review_reason": "changed_repeat", "bank_reference": "FT00000000000003"}, "type": "transaction.received"}', NULL, NULL),
	(10, '2027-01-01 06:11:52.884601+00', '2027-01-01 06:11:52.884601+00', '2027-01-01 06:11:52.930194+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"id": 3, "memo": "ck TT7VXF7HT", "amount": 250000, "status": "matched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:14:52+07:00", "direction": "in", "order_code": "TT7VXF7HT", "bank_reference": "FT00000000000003"}, "type": "transaction.received"}', NULL, NULL),
	(11, '2027-01-01 06:11:52.884601+00', '2027-01-01 06:11:52.884601+00', '2027-01-01 06:11:52.930194+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"qr": "", "code": "TT7VXF7HT", "paid": 250000, "amount": 250000, "status": "paid", "deposit": 0, "pay_url": "https://shop.example/pay/TT7VXF7HT/7eNMtirz2v_4f7ZMsBOWloUK", "version": 2, "reference": "paid", "created_at": "2027-01-01T13:11:52.832634+07:00", "transactions": [{"id": 3, "memo": "ck TT7VXF7HT", "amount": 250000, "status": "matched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:14:52+07:00", "direction": "in", "order_code": "TT7VXF7HT", "bank_reference": "FT00000000000003"}]}, "type": "order.paid"}', NULL, NULL),
	(12, '2027-01-01 06:11:52.884601+00', '2027-01-01 06:11:52.884601+00', '2027-01-01 06:11:52.932203+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'telegram.send', '{"text": "✅ +250.000đ · đơn TT7VXF7HT (paid)\nĐã thanh toán đủ"}', NULL, NULL),
	(44, '2027-01-01 06:11:53.725299+00', '2027-01-01 06:11:53.725299+00', '2027-01-01 06:11:53.742034+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'ledger.match', '14', NULL, NULL),
	(51, '2027-01-01 06:11:53.820812+00', '2027-01-01 06:11:53.820812+00', '2027-01-01 06:11:54.200976+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'telegram.send', '{"text": "⚠️ +250.001đ · cần kiểm tra\nCổng thanh toán gửi lại một giao dịch cũ với số tiền hoặc tài khoản khác.\nNội dung: “ck TT7VXF7HT”\nCó thể là đơn TT7VXF7HT (paid), đã thanh toán đủ\nXử lý: https://shop.example/console/transactions/15"}', NULL, NULL),
	(50, '2027-01-01 06:11:53.820812+00', '2027-01-01 06:11:53.820812+00', '2027-01-01 06:11:53.887407+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"id": 15, "memo": "ck TT7VXF7HT", "amount": 250001, "status": "review", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:14:52+07:00", "direction": "in", "order_code": null, "review_reason": "changed_repeat", "bank_reference": "FT00000000000003"}, "type": "transaction.needs_review"}', NULL, NULL),
	(16, '2027-01-01 06:11:52.986365+00', '2027-01-01 06:11:52.986365+00', '2027-01-01 06:11:53.094625+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'telegram.send', '{"text": "✅ +150.000đ · đơn TT3MGG35Y (overpaid)\nKhách trả thừa 30.000đ"}', NULL, NULL),
	(25, '2027-01-01 06:11:53.185883+00', '2027-01-01 06:11:53.185883+00', '2027-01-01 06:11:54.200976+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'telegram.send', '{"text": "⚠️ +150.000đ · cần kiểm tra\nKhách chuyển tiền cho một đơn đã huỷ.\nNội dung: “TT2KJJ9MG”\nCó thể là đơn TT2KJJ9MG (cancelled), đã huỷ\nXử lý: https://shop.example/console/transactions/6"}', NULL, NULL),
	(14, '2027-01-01 06:11:52.986365+00', '2027-01-01 06:11:52.986365+00', '2027-01-01 06:11:53.051157+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"id": 4, "memo": "TT3MGG35Y", "amount": 150000, "status": "matched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:15:52+07:00", "direction": "in", "order_code": "TT3MGG35Y", "bank_reference": "FT00000000000004"}, "type": "transaction.received"}', NULL, NULL),
	(15, '2027-01-01 06:11:52.986365+00', '2027-01-01 06:11:52.986365+00', '2027-01-01 06:11:53.051157+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"qr": "", "code": "TT3MGG35Y", "paid": 150000, "amount": 120000, "status": "overpaid", "deposit": 0, "pay_url": "https://shop.example/pay/TT3MGG35Y/N9Q58PRDEtYtFvI5HjUMn7U1", "version": 2, "reference": "overpaid", "created_at": "2027-01-01T13:11:52.940048+07:00", "transactions": [{"id": 4, "memo": "TT3MGG35Y", "amount": 150000, "status": "matched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:15:52+07:00", "direction": "in", "order_code": "TT3MGG35Y", "bank_reference": "FT00000000000004"}]}, "type": "order.overpaid"}', NULL, NULL),
	(63, '2027-01-01 06:11:58.364753+00', '2027-01-01 06:11:58.364753+00', NULL, NULL, NULL, 0, 0, 0, false, false, 'pending', 'ledger.match', '18', NULL, NULL),
	(23, '2027-01-01 06:11:53.185883+00', '2027-01-01 06:11:53.185883+00', '2027-01-01 06:11:53.232316+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"id": 6, "memo": "TT2KJJ9MG", "amount": 150000, "status": "review", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:17:53+07:00", "direction": "in", "order_code": null, "review_reason": "cancelled_order", "bank_reference": "FT00000000000006"}, "type": "transaction.received"}', NULL, NULL),
	(24, '2027-01-01 06:11:53.185883+00', '2027-01-01 06:11:53.185883+00', '2027-01-01 06:11:53.232316+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"id": 6, "memo": "TT2KJJ9MG", "amount": 150000, "status": "review", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:17:53+07:00", "direction": "in", "order_code": null, "review_reason": "cancelled_order", "bank_reference": "FT00000000000006"}, "type": "transaction.needs_review"}', NULL, NULL),
	(26, '2027-01-01 06:11:53.220835+00', '2027-01-01 06:11:53.220835+00', '2027-01-01 06:11:53.251051+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'ledger.match', '7', NULL, NULL),
	(61, '2027-01-01 06:11:57.989732+00', '2027-01-01 06:11:56.727989+00', NULL, NULL, NULL, 1, 1, 0, false, false, 'pending', 'telegram.send', '{"text": "✅ +80.000đ · đơn TT74TFYQH (paid while the shop was down)\nĐã thanh toán đủ"}', NULL, '[{"at": "2027-01-01T06:11:56.809814+00:00", "message": "Telegram answered 502 Bad Gateway"}]'),
	(62, '2027-01-01 06:11:57.781693+00', '2027-01-01 06:11:56.789496+00', NULL, NULL, NULL, 1, 1, 0, false, false, 'pending', 'webhook.send', '{"data": {"sku": "M"}, "type": "stock.low"}', 'waiting-1', '[{"at": "2027-01-01T06:11:56.873413+00:00", "message": "the shop''s endpoint answered 500: Internal Server Error"}]'),
	(18, '2027-01-01 06:11:53.088641+00', '2027-01-01 06:11:53.088641+00', '2027-01-01 06:11:53.159994+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"id": 5, "memo": "TT2KJJ9MG", "amount": 50000, "status": "matched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:16:53+07:00", "direction": "in", "order_code": "TT2KJJ9MG", "bank_reference": "FT00000000000005"}, "type": "transaction.received"}', NULL, NULL),
	(19, '2027-01-01 06:11:53.088641+00', '2027-01-01 06:11:53.088641+00', '2027-01-01 06:11:53.159994+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"qr": "00020101021238540010A00000072701240006970422011000001111220208QRIBFTTA530370454061500005802VN62130809TT2KJJ9MG6304AFC3", "code": "TT2KJJ9MG", "paid": 50000, "amount": 200000, "status": "partial", "deposit": 0, "pay_url": "https://shop.example/pay/TT2KJJ9MG/BG55ljb8HBhopzAPx5fVdkzB", "version": 2, "reference": "cancelled", "created_at": "2027-01-01T13:11:53.025981+07:00", "transactions": [{"id": 5, "memo": "TT2KJJ9MG", "amount": 50000, "status": "matched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:16:53+07:00", "direction": "in", "order_code": "TT2KJJ9MG", "bank_reference": "FT00000000000005"}]}, "type": "order.partial"}', NULL, NULL),
	(20, '2027-01-01 06:11:53.088641+00', '2027-01-01 06:11:53.088641+00', '2027-01-01 06:11:53.163254+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'telegram.send', '{"text": "✅ +50.000đ · đơn TT2KJJ9MG (cancelled)\nCòn thiếu 150.000đ"}', NULL, NULL),
	(22, '2027-01-01 06:11:53.16451+00', '2027-01-01 06:11:53.16451+00', '2027-01-01 06:11:53.185883+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'ledger.match', '6', NULL, NULL),
	(21, '2027-01-01 06:11:53.131975+00', '2027-01-01 06:11:53.131975+00', '2027-01-01 06:11:53.170418+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"qr": "", "code": "TT2KJJ9MG", "paid": 50000, "amount": 200000, "status": "cancelled", "deposit": 0, "pay_url": "https://shop.example/pay/TT2KJJ9MG/BG55ljb8HBhopzAPx5fVdkzB", "version": 3, "reference": "cancelled", "created_at": "2027-01-01T13:11:53.025981+07:00", "transactions": [{"id": 5, "memo": "TT2KJJ9MG", "amount": 50000, "status": "matched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:16:53+07:00", "direction": "in", "order_code": "TT2KJJ9MG", "bank_reference": "FT00000000000005"}]}, "type": "order.cancelled"}', NULL, NULL),
	(29, '2027-01-01 06:11:53.302305+00', '2027-01-01 06:11:53.302305+00', '2027-01-01 06:11:53.317526+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'ledger.match', '8', NULL, NULL),
	(33, '2027-01-01 06:11:53.428199+00', '2027-01-01 06:11:53.428199+00', '2027-01-01 06:11:53.479737+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"id": 9, "memo": "TT75Q984M", "amount": 400000, "status": "matched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:20:53+07:00", "direction": "in", "order_code": "TT75Q984M", "bank_reference": "FT00000000000009"}, "type": "transaction.received"}', NULL, NULL),
	(41, '2027-01-01 06:11:53.595982+00', '2027-01-01 06:11:53.595982+00', '2027-01-01 06:11:53.622988+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"id": 11, "memo": "phi SMS", "amount": 11000, "status": "unmatched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:22:53+07:00", "direction": "out", "order_code": null, "bank_reference": "FT00000000000011"}, "type": "transaction.received"}', NULL, NULL),
	(48, '2027-01-01 06:11:53.781728+00', '2027-01-01 06:11:53.781728+00', '2027-01-01 06:11:53.820812+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'ledger.match', '15', NULL, NULL),
	(43, '2027-01-01 06:11:53.658102+00', '2027-01-01 06:11:53.658102+00', '2027-01-01 06:11:53.704392+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"qr": "00020101021238540010A00000072701240006970422011000001111220208QRIBFTTA530370454061000005802VN62130809TT69FRRVT63048E15", "code": "TT69FRRVT", "paid": 500000, "amount": 600000, "status": "partial", "deposit": 0, "pay_url": "https://shop.example/pay/TT69FRRVT/ZMJnrMxn1ULnyQRO0rkvoVAx", "version": 3, "reference": "cash and refunds", "created_at": "2027-01-01T13:11:53.623432+07:00", "transactions": [{"id": 12, "memo": "Tại quầy", "amount": 600000, "status": "matched", "account": "", "gateway": "cash", "booked_at": "2027-01-01T13:11:53+07:00", "direction": "in", "order_code": "TT69FRRVT", "bank_reference": ""}, {"id": 13, "memo": "", "amount": 100000, "status": "matched", "account": "", "gateway": "refund", "booked_at": "2027-01-01T13:11:53+07:00", "direction": "out", "order_code": "TT69FRRVT", "bank_reference": ""}]}, "type": "order.partial"}', NULL, NULL),
	(27, '2027-01-01 06:11:53.251051+00', '2027-01-01 06:11:53.251051+00', '2027-01-01 06:11:53.30827+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"id": 7, "memo": "khong ghi ma", "amount": 77000, "status": "unmatched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:18:53+07:00", "direction": "in", "order_code": null, "bank_reference": "FT00000000000007"}, "type": "transaction.received"}', NULL, NULL),
	(38, '2027-01-01 06:11:53.510649+00', '2027-01-01 06:11:53.510649+00', '2027-01-01 06:11:53.542411+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'ledger.match', '10', NULL, NULL),
	(40, '2027-01-01 06:11:53.568023+00', '2027-01-01 06:11:53.568023+00', '2027-01-01 06:11:53.595982+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'ledger.match', '11', NULL, NULL),
	(45, '2027-01-01 06:11:53.742034+00', '2027-01-01 06:11:53.742034+00', '2027-01-01 06:11:53.805563+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"id": 14, "memo": "CT DEN ck TT7VXF7HT", "amount": 250000, "status": "review", "account": "0000111122", "gateway": "casso", "booked_at": "2027-01-01T12:14:52+07:00", "direction": "in", "order_code": null, "review_reason": "possible_duplicate", "bank_reference": "FT00000000000003"}, "type": "transaction.received"}', NULL, NULL),
	(28, '2027-01-01 06:11:53.251051+00', '2027-01-01 06:11:53.251051+00', '2027-01-01 06:11:54.200976+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'telegram.send', '{"text": "❓ +77.000đ · chưa rõ của đơn nào\nNội dung: “khong ghi ma”\nXử lý: https://shop.example/console/transactions/7"}', NULL, NULL),
	(30, '2027-01-01 06:11:53.317526+00', '2027-01-01 06:11:53.317526+00', '2027-01-01 06:11:53.350207+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"id": 8, "memo": "lai tien gui", "amount": 5000, "status": "unmatched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:19:53+07:00", "direction": "in", "order_code": null, "bank_reference": "FT00000000000008"}, "type": "transaction.received"}', NULL, NULL),
	(32, '2027-01-01 06:11:53.403695+00', '2027-01-01 06:11:53.403695+00', '2027-01-01 06:11:53.428199+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'ledger.match', '9', NULL, NULL),
	(31, '2027-01-01 06:11:53.317526+00', '2027-01-01 06:11:53.317526+00', '2027-01-01 06:11:54.200976+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'telegram.send', '{"text": "❓ +5.000đ · chưa rõ của đơn nào\nNội dung: “lai tien gui”\nXử lý: https://shop.example/console/transactions/8"}', NULL, NULL),
	(34, '2027-01-01 06:11:53.428199+00', '2027-01-01 06:11:53.428199+00', '2027-01-01 06:11:53.479737+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"qr": "", "code": "TT75Q984M", "paid": 400000, "amount": 400000, "status": "paid", "deposit": 0, "pay_url": "https://shop.example/pay/TT75Q984M/einAwvJZ4RtRaiuIn9VNApX3", "version": 2, "reference": "moved from", "created_at": "2027-01-01T13:11:53.373985+07:00", "transactions": [{"id": 9, "memo": "TT75Q984M", "amount": 400000, "status": "matched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:20:53+07:00", "direction": "in", "order_code": "TT75Q984M", "bank_reference": "FT00000000000009"}]}, "type": "order.paid"}', NULL, NULL),
	(36, '2027-01-01 06:11:53.477413+00', '2027-01-01 06:11:53.477413+00', '2027-01-01 06:11:53.528818+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"qr": "00020101021238540010A00000072701240006970422011000001111220208QRIBFTTA530370454064000005802VN62130809TT75Q984M6304AAA4", "code": "TT75Q984M", "paid": 0, "amount": 400000, "status": "pending", "deposit": 0, "pay_url": "https://shop.example/pay/TT75Q984M/einAwvJZ4RtRaiuIn9VNApX3", "version": 3, "reference": "moved from", "created_at": "2027-01-01T13:11:53.373985+07:00", "transactions": []}, "type": "order.pending"}', NULL, NULL),
	(53, '2027-01-01 06:11:53.913841+00', '2027-01-01 06:11:53.913841+00', '2027-01-01 06:11:53.968774+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"id": 16, "memo": "DH1", "amount": 123000, "status": "review", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:23:53+07:00", "direction": "in", "order_code": null, "review_reason": "amount_differs", "bank_reference": "FT00000000000012"}, "type": "transaction.received"}', NULL, NULL),
	(46, '2027-01-01 06:11:53.742034+00', '2027-01-01 06:11:53.742034+00', '2027-01-01 06:11:53.805563+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"id": 14, "memo": "CT DEN ck TT7VXF7HT", "amount": 250000, "status": "review", "account": "0000111122", "gateway": "casso", "booked_at": "2027-01-01T12:14:52+07:00", "direction": "in", "order_code": null, "review_reason": "possible_duplicate", "bank_reference": "FT00000000000003"}, "type": "transaction.needs_review"}', NULL, NULL),
	(52, '2027-01-01 06:11:53.869237+00', '2027-01-01 06:11:53.869237+00', '2027-01-01 06:11:53.913841+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'ledger.match', '16', NULL, NULL),
	(54, '2027-01-01 06:11:53.913841+00', '2027-01-01 06:11:53.913841+00', '2027-01-01 06:11:53.968774+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"id": 16, "memo": "DH1", "amount": 123000, "status": "review", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:23:53+07:00", "direction": "in", "order_code": null, "review_reason": "amount_differs", "bank_reference": "FT00000000000012"}, "type": "transaction.needs_review"}', NULL, NULL),
	(35, '2027-01-01 06:11:53.428199+00', '2027-01-01 06:11:53.428199+00', '2027-01-01 06:11:54.200976+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'telegram.send', '{"text": "✅ +400.000đ · đơn TT75Q984M (moved from)\nĐã thanh toán đủ"}', NULL, NULL),
	(47, '2027-01-01 06:11:53.742034+00', '2027-01-01 06:11:53.742034+00', '2027-01-01 06:11:54.200976+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'telegram.send', '{"text": "⚠️ +250.000đ · cần kiểm tra\nCó thể trùng với một giao dịch đã ghi sổ. Hãy đối chiếu sao kê.\nNội dung: “CT DEN ck TT7VXF7HT”\nCó thể là đơn TT7VXF7HT (paid), đã thanh toán đủ\nXử lý: https://shop.example/console/transactions/14"}', NULL, NULL),
	(56, '2027-01-01 06:11:53.962993+00', '2027-01-01 06:11:53.962993+00', '2027-01-01 06:11:54.200976+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'telegram.send', '{"text": "Đã gửi"}', 'done-1', NULL),
	(37, '2027-01-01 06:11:53.477413+00', '2027-01-01 06:11:53.477413+00', '2027-01-01 06:11:53.528818+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"qr": "", "code": "DH2", "paid": 400000, "amount": 400000, "status": "paid", "deposit": 0, "pay_url": "https://shop.example/pay/DH2/6QHGYxm4bS6TcrhZTlB75E60", "version": 2, "reference": "moved to", "created_at": "2027-01-01T13:11:53.385763+07:00", "transactions": [{"id": 9, "memo": "TT75Q984M", "amount": 400000, "status": "matched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:20:53+07:00", "direction": "in", "order_code": "DH2", "bank_reference": "FT00000000000009"}]}, "type": "order.paid"}', NULL, NULL),
	(39, '2027-01-01 06:11:53.542411+00', '2027-01-01 06:11:53.542411+00', '2027-01-01 06:11:53.580825+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'webhook.send', '{"data": {"id": 10, "memo": "hoan tien TT3MGG35Y", "amount": 30000, "status": "unmatched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:21:53+07:00", "direction": "out", "order_code": null, "bank_reference": "FT00000000000010"}, "type": "transaction.received"}', NULL, NULL),
	(59, '2027-01-01 06:11:57.711264+00', '2027-01-01 06:11:56.727989+00', NULL, NULL, NULL, 1, 1, 0, false, false, 'pending', 'webhook.send', '{"data": {"id": 17, "memo": "TT74TFYQH", "amount": 80000, "status": "matched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:24:56+07:00", "direction": "in", "order_code": "TT74TFYQH", "bank_reference": "FT00000000000013"}, "type": "transaction.received"}', NULL, '[{"at": "2027-01-01T06:11:56.826072+00:00", "message": "the shop''s endpoint answered 500: Internal Server Error"}]'),
	(55, '2027-01-01 06:11:53.913841+00', '2027-01-01 06:11:53.913841+00', '2027-01-01 06:11:54.200976+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'telegram.send', '{"text": "⚠️ +123.000đ · cần kiểm tra\nSố tiền không bằng tiền cọc hay số còn thiếu của đơn.\nNội dung: “DH1”\nCó thể là đơn DH1 (deposited), còn thiếu 600.000đ\nXử lý: https://shop.example/console/transactions/16"}', NULL, NULL),
	(60, '2027-01-01 06:11:57.83723+00', '2027-01-01 06:11:56.727989+00', NULL, NULL, NULL, 1, 1, 0, false, false, 'pending', 'webhook.send', '{"data": {"qr": "", "code": "TT74TFYQH", "paid": 80000, "amount": 80000, "status": "paid", "deposit": 0, "pay_url": "https://shop.example/pay/TT74TFYQH/3ho_kT0lv0m4g10vy85i04AU", "version": 2, "reference": "paid while the shop was down", "created_at": "2027-01-01T13:11:56.46831+07:00", "transactions": [{"id": 17, "memo": "TT74TFYQH", "amount": 80000, "status": "matched", "account": "0000111122", "gateway": "sepay", "booked_at": "2027-01-01T12:24:56+07:00", "direction": "in", "order_code": "TT74TFYQH", "bank_reference": "FT00000000000013"}]}, "type": "order.paid"}', NULL, '[{"at": "2027-01-01T06:11:56.826072+00:00", "message": "the shop''s endpoint answered 500: Internal Server Error"}]'),
	(57, '2027-01-01 06:11:54.22118+00', '2027-01-01 06:11:54.22118+00', '2027-01-01 06:11:56.23349+00', NULL, NULL, 1, 1, 0, false, false, 'failed', 'telegram.send', '{"text": "Bị từ chối"}', 'failed-1', '[{"at": "2027-01-01T06:11:56.23349+00:00", "message": "Telegram answered 400 Bad Request: text must be non-empty"}]'),
	(58, '2027-01-01 06:11:56.654041+00', '2027-01-01 06:11:56.654041+00', '2027-01-01 06:11:56.727989+00', NULL, NULL, 1, 0, 0, false, false, 'completed', 'ledger.match', '17', NULL, NULL);
INSERT INTO tingting.telegram_chats VALUES
	('-1001000000001', NULL, '{"2027-01-01 06:11:52.689841+00","2027-01-01 06:11:52.851517+00","2027-01-01 06:11:52.913889+00","2027-01-01 06:11:53.07403+00","2027-01-01 06:11:53.153105+00","2027-01-01 06:11:54.194774+00"}');
INSERT INTO tingting.transactions OVERRIDING SYSTEM VALUE VALUES
	(1, 100000, '2027-01-01 05:12:52+00', '2027-01-01 05:12:53+00', '2027-01-01 06:11:52.526883+00', 426204689675846661, 2, false, 'matched', '', 'in', 'sepay', '0000111122', '', 'FT00000000000001', '', 'TT3KF5HXM', 'TT3KF5HXM', NULL),
	(2, 300000, '2027-01-01 05:13:52+00', '2027-01-01 05:13:53+00', '2027-01-01 06:11:52.718906+00', -7315986150371968814, 3, false, 'matched', '', 'in', 'sepay', '0000111122', '', 'FT00000000000002', '', 'DH1', 'DH1', NULL),
	(3, 250000, '2027-01-01 05:14:52+00', '2027-01-01 05:14:53+00', '2027-01-01 06:11:52.845584+00', -1307660319238268011, 4, false, 'matched', '', 'in', 'sepay', '0000111122', '', 'FT00000000000003', '', 'ck TT7VXF7HT', 'CK TT7VXF7HT', NULL),
	(4, 150000, '2027-01-01 05:15:52+00', '2027-01-01 05:15:53+00', '2027-01-01 06:11:52.953028+00', 900743833619059061, 5, false, 'matched', '', 'in', 'sepay', '0000111122', '', 'FT00000000000004', '', 'TT3MGG35Y', 'TT3MGG35Y', NULL),
	(5, 50000, '2027-01-01 05:16:53+00', '2027-01-01 05:16:54+00', '2027-01-01 06:11:53.03841+00', 1989849048091754439, 6, false, 'matched', '', 'in', 'sepay', '0000111122', '', 'FT00000000000005', '', 'TT2KJJ9MG', 'TT2KJJ9MG', NULL),
	(6, 150000, '2027-01-01 05:17:53+00', '2027-01-01 05:17:54+00', '2027-01-01 06:11:53.16451+00', 2166009849311452842, NULL, false, 'review', 'cancelled_order', 'in', 'sepay', '0000111122', '', 'FT00000000000006', '', 'TT2KJJ9MG', 'TT2KJJ9MG', NULL),
	(7, 77000, '2027-01-01 05:18:53+00', '2027-01-01 05:18:54+00', '2027-01-01 06:11:53.220835+00', -1380552203286241019, NULL, false, 'unmatched', '', 'in', 'sepay', '0000111122', '', 'FT00000000000007', '', 'khong ghi ma', 'KHONG GHI MA', NULL),
	(8, 5000, '2027-01-01 05:19:53+00', '2027-01-01 05:19:54+00', '2027-01-01 06:11:53.302305+00', 7116578248933044784, NULL, false, 'ignored', '', 'in', 'sepay', '0000111122', '', 'FT00000000000008', '', 'lai tien gui', 'LAI TIEN GUI', NULL),
	(9, 400000, '2027-01-01 05:20:53+00', '2027-01-01 05:20:54+00', '2027-01-01 06:11:53.403695+00', -4133555675822924697, 8, false, 'matched', '', 'in', 'sepay', '0000111122', '', 'FT00000000000009', '', 'TT75Q984M', 'TT75Q984M', NULL),
	(11, 11000, '2027-01-01 05:22:53+00', '2027-01-01 05:22:54+00', '2027-01-01 06:11:53.568023+00', 7370295101176693067, NULL, false, 'unmatched', '', 'out', 'sepay', '0000111122', '', 'FT00000000000011', '', 'phi SMS', 'PHI SMS', NULL),
	(12, 600000, '2027-01-01 06:11:53+00', '2027-01-01 06:11:54+00', '2027-01-01 06:11:53.634634+00', NULL, 9, false, 'matched', '', 'in', 'cash', '', '', '', '', 'Tại quầy', 'TAI QUAY', 'TT69FRRVT c1'),
	(13, 100000, '2027-01-01 06:11:53+00', '2027-01-01 06:11:54+00', '2027-01-01 06:11:53.658102+00', NULL, 9, false, 'matched', '', 'out', 'refund', '', '', '', '', '', '', 'TT69FRRVT r1'),
	(10, 30000, '2027-01-01 05:21:53+00', '2027-01-01 05:21:54+00', '2027-01-01 06:11:53.510649+00', -4486997915323324979, 9, false, 'matched', '', 'out', 'sepay', '0000111122', '', 'FT00000000000010', '', 'hoan tien TT3MGG35Y', 'HOAN TIEN TT3MGG35Y', NULL),
	(14, 250000, '2027-01-01 05:14:52+00', '2027-01-01 05:14:53+00', '2027-01-01 06:11:53.725299+00', 9015491341372729393, NULL, false, 'review', 'possible_duplicate', 'in', 'casso', '0000111122', '', 'FT00000000000003', '', 'CT DEN ck TT7VXF7HT', 'CT DEN CK TT7VXF7HT', NULL),
	(15, 250001, '2027-01-01 05:14:52+00', '2027-01-01 05:14:53+00', '2027-01-01 06:11:53.781728+00', 2918379013661083298, NULL, false, 'review', 'changed_repeat', 'in', 'sepay', '0000111122', '', 'FT00000000000003', '', 'ck TT7VXF7HT', 'CK TT7VXF7HT', NULL),
	(16, 123000, '2027-01-01 05:23:53+00', '2027-01-01 05:23:54+00', '2027-01-01 06:11:53.869237+00', 4175772472844113033, NULL, false, 'review', 'amount_differs', 'in', 'sepay', '0000111122', '', 'FT00000000000012', '', 'DH1', 'DH1', NULL),
	(17, 80000, '2027-01-01 05:24:56+00', '2027-01-01 05:24:57+00', '2027-01-01 06:11:56.654041+00', 2693346210275668519, 10, false, 'matched', '', 'in', 'sepay', '0000111122', '', 'FT00000000000013', '', 'TT74TFYQH', 'TT74TFYQH', NULL),
	(18, 90000, '2027-01-01 05:25:58+00', '2027-01-01 05:25:59+00', '2027-01-01 06:11:58.364753+00', -374934395517069660, NULL, false, 'pending', '', 'in', 'sepay', '0000111122', '', 'FT00000000000014', '', 'TT3MRP4P2 still pending', 'TT3MRP4P2 STILL PENDING', NULL);
INSERT INTO tingting.zalo_new_pair VALUES
	('4VEM3BYA7BHU4TXPICKWNA2Q5D', NULL, '42'),
	('43MMX5JZY4ECCMG6XOA6NBMWO3', NULL, '43');
INSERT INTO tingting.zalo_oa_token VALUES
	('42', 'OA 42', true, 'v1.d437f1c5.BkL_57RW723N6gYppM-zpLnI8ufQxkbyDki0u_LTTvczEDzgqFnS85Em_gZHXw3LtF6z3Jmw4k1v2Q4_pQhDYHX9vnuYrVe03U2KGJlAjqTEznk', 'v1.d437f1c5.aPsuEQeFij75SRnJKSWVm6wGdz-VqTPPDx5sHA67n8ov71uyDBl2as2Fn0HV2v5qDfGnRCQhZ1mCE2zWsOO39kuKQTkNApdWOA4Nz-6W-basj1o', '2027-01-02 07:11:56.316918+00', '2027-01-01 06:11:56.316918+00', 1, 1, 'active', NULL, NULL, NULL, '2027-01-01 06:11:56.345199+00'),
	('43', 'OA 43', true, 'v1.d437f1c5.T9nbfu9B8eVEO8wg_McBzpZn-j6cAfQffZvGFGAfyGdKgxncRfP4EaDS5Gq12h3ug8FyQHRCjGDjmTzs5-prcVW_PfMTDq8SWzhE7HW410HWZ0g', 'v1.d437f1c5.J4bVLP1TcasV9Y_iE-2kHTkEXatZt0OSFvTZs6miMoYdv0jSkOVEYG-B9zDpY40TLiE8fJZyw9D9Cj82kcQTdgyrrlHvUPH4LDhev0uVOmngxyQ', '2027-01-02 07:11:56.425588+00', '2027-01-01 06:11:56.425588+00', 1, 2, 'active', NULL, 'NVDMTE3VOR7KLP5TCY46MOWVZ3', '2027-01-01 06:12:58.665897+00', '2026-12-31 23:11:58.600204+00');
INSERT INTO tingting.zalo_token_events OVERRIDING SYSTEM VALUE VALUES
	(1, '42', 'ok', 'imported', 1, 90000, 0, '', NULL, '2027-01-01 06:11:56.345199+00', NULL),
	(2, '43', 'ok', 'imported', 1, 90000, 0, '', NULL, '2027-01-01 06:11:56.435889+00', NULL);
SELECT pg_catalog.setval('tingting.alerts_id_seq', 2, true);
SELECT pg_catalog.setval('tingting.audit_log_id_seq', 7, true);
SELECT pg_catalog.setval('tingting.migrations_id_seq', 7, true);
SELECT pg_catalog.setval('tingting.orders_id_seq', 11, true);
SELECT pg_catalog.setval('tingting.task_queue_id_seq', 63, true);
SELECT pg_catalog.setval('tingting.transactions_id_seq', 18, true);
SELECT pg_catalog.setval('tingting.unreadable_bodies_id_seq', 1, false);
SELECT pg_catalog.setval('tingting.zalo_token_events_id_seq', 2, true);
ALTER TABLE ONLY tingting.alerts
    ADD CONSTRAINT alerts_key_key UNIQUE (key);
ALTER TABLE ONLY tingting.alerts
    ADD CONSTRAINT alerts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.audit_log
    ADD CONSTRAINT audit_log_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.migration_lock
    ADD CONSTRAINT migration_lock_pkey PRIMARY KEY (lock_id);
ALTER TABLE ONLY tingting.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.orders
    ADD CONSTRAINT orders_code_key UNIQUE (code);
ALTER TABLE ONLY tingting.orders
    ADD CONSTRAINT orders_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.orders
    ADD CONSTRAINT orders_reference_key UNIQUE (reference);
ALTER TABLE ONLY tingting.reconciliations
    ADD CONSTRAINT reconciliations_pkey PRIMARY KEY (gateway);
ALTER TABLE ONLY tingting.sightings
    ADD CONSTRAINT sightings_pkey PRIMARY KEY (external_id, gateway, road, amount, account);
ALTER TABLE ONLY tingting.sightings
    ADD CONSTRAINT sightings_transaction_id_road_key UNIQUE (transaction_id, road);
ALTER TABLE ONLY tingting.task_lanes
    ADD CONSTRAINT task_lanes_pkey PRIMARY KEY (kind);
ALTER TABLE ONLY tingting.task_queue
    ADD CONSTRAINT task_queue_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.telegram_chats
    ADD CONSTRAINT telegram_chats_pkey PRIMARY KEY (chat);
ALTER TABLE ONLY tingting.transactions
    ADD CONSTRAINT transactions_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.unreadable_bodies
    ADD CONSTRAINT unreadable_bodies_digest_key UNIQUE (digest);
ALTER TABLE ONLY tingting.unreadable_bodies
    ADD CONSTRAINT unreadable_bodies_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.zalo_new_pair
    ADD CONSTRAINT zalo_new_pair_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.zalo_oa_token
    ADD CONSTRAINT zalo_oa_token_pkey PRIMARY KEY (oa_id);
ALTER TABLE ONLY tingting.zalo_token_events
    ADD CONSTRAINT zalo_token_events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY tingting.zalo_used_consent
    ADD CONSTRAINT zalo_used_consent_pkey PRIMARY KEY (nonce);
CREATE INDEX audit_log_from_order ON tingting.audit_log USING btree (from_order_id);
CREATE INDEX audit_log_order ON tingting.audit_log USING btree (order_id);
CREATE INDEX audit_log_transaction ON tingting.audit_log USING btree (transaction_id);
CREATE INDEX orders_balance_owed ON tingting.orders USING btree (((amount - paid)), id) WHERE ((paid < amount) AND (NOT cancelled));
CREATE INDEX orders_deposit_owed ON tingting.orders USING btree (((deposit - paid)), id) WHERE ((paid < deposit) AND (NOT cancelled));
CREATE UNIQUE INDEX orders_request_key ON tingting.orders USING btree (request_key) WHERE (request_key IS NOT NULL);
CREATE INDEX task_queue_failed ON tingting.task_queue USING btree (id) WHERE ((finished_at IS NOT NULL) AND (errors IS NOT NULL) AND (NOT cancelled));
CREATE UNIQUE INDEX task_queue_key ON tingting.task_queue USING btree (idempotency_key) WHERE (idempotency_key IS NOT NULL);
CREATE INDEX task_queue_open ON tingting.task_queue USING btree (kind, run_at, id) WHERE (finished_at IS NULL);
CREATE INDEX transactions_booked ON tingting.transactions USING btree (booked_at, id);
CREATE UNIQUE INDEX transactions_entry_key ON tingting.transactions USING btree (entry_key) WHERE (entry_key IS NOT NULL);
CREATE INDEX transactions_likeness ON tingting.transactions USING btree (likeness, booked_at);
CREATE INDEX transactions_order ON tingting.transactions USING btree (order_id) WHERE (order_id IS NOT NULL);
CREATE INDEX transactions_reference ON tingting.transactions USING btree (reference, amount, booked_at) WHERE (reference <> ''::text);
CREATE INDEX transactions_unsettled ON tingting.transactions USING btree (status, created_at) WHERE (status = ANY (ARRAY['unmatched'::text, 'review'::text]));
CREATE INDEX zalo_token_events_by_oa ON tingting.zalo_token_events USING btree (oa_id, id);
CREATE INDEX zalo_token_events_unhandled ON tingting.zalo_token_events USING btree (oa_id) WHERE ((status = 'dead'::text) AND (handled_at IS NULL));
CREATE TRIGGER keep BEFORE DELETE ON tingting.audit_log FOR EACH STATEMENT EXECUTE FUNCTION tingting.refuse_delete();
CREATE TRIGGER keep BEFORE DELETE ON tingting.sightings FOR EACH STATEMENT EXECUTE FUNCTION tingting.refuse_delete();
CREATE TRIGGER keep BEFORE DELETE ON tingting.transactions FOR EACH STATEMENT EXECUTE FUNCTION tingting.refuse_delete();
ALTER TABLE ONLY tingting.audit_log
    ADD CONSTRAINT audit_log_from_order_id_fkey FOREIGN KEY (from_order_id) REFERENCES tingting.orders(id);
ALTER TABLE ONLY tingting.audit_log
    ADD CONSTRAINT audit_log_order_id_fkey FOREIGN KEY (order_id) REFERENCES tingting.orders(id);
ALTER TABLE ONLY tingting.audit_log
    ADD CONSTRAINT audit_log_transaction_id_fkey FOREIGN KEY (transaction_id) REFERENCES tingting.transactions(id);
ALTER TABLE ONLY tingting.sightings
    ADD CONSTRAINT sightings_transaction_id_fkey FOREIGN KEY (transaction_id) REFERENCES tingting.transactions(id);
ALTER TABLE ONLY tingting.transactions
    ADD CONSTRAINT transactions_order_id_fkey FOREIGN KEY (order_id) REFERENCES tingting.orders(id);
REVOKE ALL ON FUNCTION tingting.enqueue(kind text, payload jsonb, key text, run_at timestamp with time zone) FROM PUBLIC;
REVOKE ALL ON FUNCTION tingting.money_is_well_formed(amount bigint, direction text, status text, order_id bigint) FROM PUBLIC;
REVOKE ALL ON FUNCTION tingting.recognise(r tingting.report) FROM PUBLIC;
REVOKE ALL ON FUNCTION tingting.record_sightings(told json) FROM PUBLIC;
REVOKE ALL ON FUNCTION tingting.refuse_delete() FROM PUBLIC;
REVOKE ALL ON FUNCTION tingting.submit_task(kind text, payload jsonb, key text, run_at timestamp with time zone, OUT task_id bigint, OUT task_status text, OUT created boolean) FROM PUBLIC;
REVOKE ALL ON FUNCTION tingting.task_is_consistent(status text, finished_at timestamp with time zone, claim bigint, lease_until timestamp with time zone) FROM PUBLIC;
