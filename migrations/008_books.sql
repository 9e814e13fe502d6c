-- +goose Up

-- Orders ---------------------------------------------------------------------

ALTER TABLE tingting.orders
    ADD title          text NOT NULL DEFAULT '',
    ADD customer_name  text NOT NULL DEFAULT '',
    ADD customer_phone text NOT NULL DEFAULT '',
    ADD customer_email text NOT NULL DEFAULT '',
    ADD metadata       jsonb,
    -- The customer's details were erased, and no file or shop may bring them back.
    ADD erased         boolean NOT NULL DEFAULT false,
    -- The account in its QR code; empty for the default one.
    ADD account        text NOT NULL DEFAULT '',
    ADD due_at         timestamptz,
    -- The event order.due is still to be written.
    ADD awaits_due     boolean NOT NULL DEFAULT false,
    -- Refunded for goods that came back, and so not owed again.
    ADD returned       bigint NOT NULL DEFAULT 0 CHECK (returned >= 0),
    -- It has been paid in full once, so order.settled is not written again.
    ADD settled        boolean NOT NULL DEFAULT false,
    -- When the customer ordered, which for an imported order is before created_at.
    ADD placed_at      timestamptz,
    ADD updated_at     timestamptz,
    -- Its reference, name and phone, as a memo would hold them.
    ADD clues          text[] NOT NULL DEFAULT '{}';

UPDATE tingting.orders o
SET placed_at = created_at, clues = ARRAY[left(replace(folded, ' ', ''), 60)],
    updated_at = greatest(created_at, (SELECT max(created_at) FROM tingting.transactions WHERE order_id = o.id),
                          (SELECT max(at) FROM tingting.audit_log WHERE order_id = o.id OR from_order_id = o.id)),
    settled = amount <= (SELECT coalesce(sum(amount), 0) FROM tingting.transactions WHERE order_id = o.id AND direction = 'in');

ALTER TABLE tingting.orders
    ALTER placed_at SET NOT NULL,
    ALTER updated_at SET NOT NULL,
    ADD owed bigint NOT NULL GENERATED ALWAYS AS (CASE WHEN cancelled THEN 0 ELSE greatest(amount - returned - paid, 0) END) STORED;

-- Folded text is already words of letters and digits, so no parser is needed. An index entry has a largest size.
CREATE FUNCTION tingting.words(folded text) RETURNS tsvector LANGUAGE sql IMMUTABLE
RETURN array_to_tsvector(array_remove(string_to_array(left(folded, 2000), ' '), ''));

CREATE FUNCTION tingting.order_words(code text, folded text, amount bigint, deposit bigint) RETURNS tsvector LANGUAGE sql IMMUTABLE
RETURN tingting.words(code || ' ' || amount::text || coalesce(' ' || nullif(deposit, 0)::text, '') || ' ' || folded);

DROP INDEX tingting.orders_balance_owed, tingting.orders_deposit_owed;
CREATE INDEX orders_owed ON tingting.orders (owed) WHERE owed > 0;
CREATE INDEX orders_deposit_owed ON tingting.orders ((deposit - paid)) WHERE owed > 0 AND paid < deposit;
CREATE INDEX orders_clues ON tingting.orders USING gin (clues) WITH (gin_pending_list_limit = 64) WHERE owed > 0;
CREATE INDEX orders_overdue ON tingting.orders (due_at) WHERE owed > 0 AND due_at IS NOT NULL;
CREATE INDEX orders_overdue_listed ON tingting.orders (id) WHERE owed > 0 AND due_at IS NOT NULL;
CREATE INDEX orders_overdue_status ON tingting.orders (status, id) WHERE owed > 0 AND due_at IS NOT NULL;
CREATE INDEX orders_awaiting_due ON tingting.orders (due_at) WHERE awaits_due;
CREATE INDEX orders_status ON tingting.orders (status, id) WHERE status <> 'paid';
CREATE INDEX orders_holding ON tingting.orders (id) WHERE cancelled AND paid > 0;
CREATE INDEX orders_updated ON tingting.orders (updated_at);
CREATE INDEX orders_created ON tingting.orders (created_at);
CREATE INDEX orders_words ON tingting.orders USING gin (tingting.order_words(code, folded, amount, deposit))
    WITH (gin_pending_list_limit = 64);

-- Transactions ---------------------------------------------------------------

-- Roads write one bank reference in other case or spacing, or with a suffix such as \BNK.
CREATE FUNCTION tingting.reference_key(reference text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN upper(replace(split_part(reference, chr(92), 1), ' ', ''));

-- Its stated cost keeps a search for a common word on the index, which has the words worked out.
-- +goose StatementBegin
CREATE FUNCTION tingting.transaction_words(folded text, reference text, amount bigint) RETURNS tsvector LANGUAGE plpgsql IMMUTABLE COST 1000 AS $$
BEGIN
    RETURN tingting.words(amount::text || ' ' || left(tingting.reference_key(reference), 100) || ' ' || folded);
END $$;
-- +goose StatementEnd

-- order_id stays, as the first of the orders that have a share of it.
ALTER TABLE tingting.transactions
    -- The first road to report it; for an entry, the same as gateway.
    ADD road           text COLLATE "C",
    -- What its allocations add up to, without the sign.
    ADD allocated      bigint NOT NULL DEFAULT 0,
    ADD label          text NOT NULL DEFAULT '',
    -- The codes of the orders that it named when it was last decided.
    ADD named          text[] NOT NULL DEFAULT '{}',
    -- What it may be a copy of, or the payment that had settled its order.
    ADD related_id     bigint REFERENCES tingting.transactions,
    -- Why it was in review when a person placed it. Unassigning brings that back.
    ADD earlier_reason text NOT NULL DEFAULT '',
    -- A person has acted on it, or on its order since it was paid. Matching leaves it where it is.
    ADD touched        boolean NOT NULL DEFAULT false,
    -- A later road added to it, and no event has said so yet.
    ADD revised        boolean NOT NULL DEFAULT false,
    -- Set by a backfill whose events may start rules.
    ADD run_rules      boolean NOT NULL DEFAULT false,
    ADD version        integer NOT NULL DEFAULT 1;

UPDATE tingting.transactions t
SET road = coalesce((SELECT road FROM tingting.sightings WHERE transaction_id = t.id ORDER BY received_at, road LIMIT 1), gateway),
    allocated = CASE status WHEN 'matched' THEN amount ELSE 0 END,
    named = ARRAY(SELECT code FROM tingting.orders WHERE id = t.order_id),
    touched = status IN ('matched', 'ignored'),
    earlier_reason = CASE status WHEN 'ignored' THEN review_reason ELSE '' END,
    related_id = CASE review_reason
        WHEN 'changed_repeat' THEN (
            SELECT min(other.transaction_id) FROM tingting.sightings mine JOIN tingting.sightings other USING (external_id, gateway)
            WHERE mine.transaction_id = t.id AND other.transaction_id <> t.id)
        WHEN 'possible_duplicate' THEN (
            SELECT o.id FROM tingting.transactions o
            WHERE o.booked_at BETWEEN t.booked_at - interval '2 days' AND t.booked_at + interval '2 days'
              AND o.amount = t.amount AND o.direction = t.direction AND o.entry_key IS NULL AND o.review_reason <> 'possible_duplicate'
            ORDER BY o.reference <> '' AND o.reference = t.reference DESC, o.likeness = t.likeness DESC,
                     abs(extract(epoch FROM o.booked_at - t.booked_at)), o.id LIMIT 1)
        END;

ALTER TABLE tingting.transactions
    ALTER road SET NOT NULL,
    ADD CONSTRAINT allocated_within_amount CHECK (allocated BETWEEN 0 AND amount AND (allocated > 0) = (order_id IS NOT NULL)),
    -- The one definition of money that waits for a person. Most debits belong to no order, and wait for nobody.
    ADD waits boolean NOT NULL GENERATED ALWAYS AS (
        status = 'review' OR label = '' AND (status = 'unmatched' AND direction = 'in' OR status = 'matched' AND allocated < amount)) STORED;

DROP INDEX tingting.transactions_reference, tingting.transactions_order, tingting.transactions_unsettled;
CREATE INDEX transactions_reference ON tingting.transactions (tingting.reference_key(reference), booked_at);
CREATE INDEX transactions_road ON tingting.transactions (road, amount, booked_at);
CREATE INDEX transactions_status ON tingting.transactions (status, id) WHERE status <> 'matched';
CREATE INDEX transactions_waiting ON tingting.transactions (booked_at, id) WHERE waits;
CREATE INDEX transactions_waiting_since ON tingting.transactions (created_at) WHERE waits;
CREATE INDEX transactions_named ON tingting.transactions USING gin (named) WITH (fastupdate = off) WHERE status = 'review';
CREATE INDEX transactions_related ON tingting.transactions (related_id) WHERE related_id IS NOT NULL;
CREATE INDEX transactions_debits ON tingting.transactions (booked_at, id) WHERE direction = 'out';
CREATE INDEX transactions_labelled ON tingting.transactions (label, booked_at) WHERE label <> '';
-- The API lists in the order of ids, and each filter for rare rows has an index in that order.
CREATE INDEX transactions_debits_listed ON tingting.transactions (status, id) WHERE direction = 'out';
CREATE INDEX transactions_waiting_listed ON tingting.transactions (direction, id) WHERE waits;
CREATE INDEX transactions_labelled_listed ON tingting.transactions (label, id) WHERE label <> '';
-- Two common values can be rare together, as a debit that is matched. Without this, their list may walk the whole table.
CREATE STATISTICS tingting.transactions_kinds (mcv) ON status, direction FROM tingting.transactions;
CREATE INDEX transactions_gateway ON tingting.transactions (gateway, id);
CREATE INDEX transactions_account ON tingting.transactions (account);
CREATE INDEX transactions_virtual ON tingting.transactions (upper(virtual_account), id) WHERE virtual_account <> '';
-- Matching writes a pending row again within moments, so its words are indexed only then.
CREATE INDEX transactions_words ON tingting.transactions USING gin (tingting.transaction_words(folded, reference, amount))
    WITH (gin_pending_list_limit = 64) WHERE status <> 'pending';

-- Allocations ----------------------------------------------------------------

-- The only way that money reaches an order. A mistake is corrected by more rows.
CREATE TABLE tingting.allocations (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    transaction_id bigint NOT NULL REFERENCES tingting.transactions,
    order_id       bigint NOT NULL REFERENCES tingting.orders,
    -- What it adds to the order's paid: negative for a refund, and for the reversal of a payment.
    amount         bigint NOT NULL CHECK (amount <> 0),
    at             timestamptz NOT NULL DEFAULT now(),
    actor          text NOT NULL,
    person         text NOT NULL DEFAULT ''
);

INSERT INTO tingting.allocations (transaction_id, order_id, amount, at, actor)
SELECT t.id, t.order_id, CASE t.direction WHEN 'in' THEN t.amount ELSE -t.amount END, coalesce(act.at, t.created_at), coalesce(act.actor, 'auto')
FROM tingting.transactions t
LEFT JOIN LATERAL (SELECT at, actor FROM tingting.audit_log WHERE transaction_id = t.id ORDER BY id DESC LIMIT 1) act ON true
WHERE t.order_id IS NOT NULL ORDER BY t.id;

CREATE INDEX allocations_transaction ON tingting.allocations (transaction_id);
CREATE INDEX allocations_order ON tingting.allocations (order_id);

ALTER TABLE tingting.audit_log
    DROP CONSTRAINT audit_log_act_check,
    ADD person text NOT NULL DEFAULT '',
    -- The money that the act moved; null if that is the whole transaction.
    ADD amount bigint,
    -- A label, or the names of the fields that changed.
    ADD detail text NOT NULL DEFAULT '';
DROP INDEX tingting.audit_log_from_order;
CREATE INDEX audit_log_from_order ON tingting.audit_log (from_order_id) WHERE from_order_id IS NOT NULL;

-- Guards ---------------------------------------------------------------------

-- Its plans outlive the days when the tables were small, so it may not choose a scan.
-- +goose StatementBegin
CREATE FUNCTION tingting.check_sums() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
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
-- +goose StatementEnd
CREATE CONSTRAINT TRIGGER sums_agree AFTER INSERT ON tingting.allocations INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION tingting.check_sums();
CREATE CONSTRAINT TRIGGER sums_agree AFTER UPDATE ON tingting.orders INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.paid <> OLD.paid) EXECUTE FUNCTION tingting.check_sums();
CREATE CONSTRAINT TRIGGER sums_agree AFTER UPDATE ON tingting.transactions INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.allocated <> OLD.allocated) EXECUTE FUNCTION tingting.check_sums();

-- +goose StatementBegin
CREATE FUNCTION tingting.refuse() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    RAISE restrict_violation USING MESSAGE = format('%s: %s', TG_TABLE_NAME, TG_ARGV[0]);
END $$;
-- +goose StatementEnd

CREATE OR REPLACE TRIGGER keep BEFORE DELETE OR TRUNCATE ON tingting.transactions
    EXECUTE FUNCTION tingting.refuse('rows are never deleted; ignore the transaction instead');
CREATE TRIGGER keep BEFORE DELETE OR TRUNCATE ON tingting.orders
    EXECUTE FUNCTION tingting.refuse('rows are never deleted; cancel the order instead');
CREATE OR REPLACE TRIGGER keep BEFORE UPDATE OR DELETE OR TRUNCATE ON tingting.sightings
    EXECUTE FUNCTION tingting.refuse('rows are never deleted or changed');
CREATE OR REPLACE TRIGGER keep BEFORE UPDATE OR DELETE OR TRUNCATE ON tingting.audit_log
    EXECUTE FUNCTION tingting.refuse('rows are never deleted or changed');
CREATE TRIGGER keep BEFORE UPDATE OR DELETE OR TRUNCATE ON tingting.allocations
    EXECUTE FUNCTION tingting.refuse('rows are never deleted or changed');
DROP FUNCTION tingting.refuse_delete;

CREATE TRIGGER keep_amount BEFORE UPDATE OF amount, direction ON tingting.transactions
    EXECUTE FUNCTION tingting.refuse('the amount and the direction are never changed');

-- A change with no new version would have no event either. These also stop a
-- Tingting from before allocations, which may still run during a deployment.
CREATE TRIGGER raise_version BEFORE UPDATE ON tingting.transactions FOR EACH ROW
    WHEN (NEW.version <= OLD.version AND (NEW.status, NEW.order_id) IS DISTINCT FROM (OLD.status, OLD.order_id))
    EXECUTE FUNCTION tingting.refuse('a change must raise the version; is this an older Tingting?');
CREATE TRIGGER raise_version BEFORE UPDATE ON tingting.orders FOR EACH ROW
    WHEN (NEW.version <= OLD.version AND (NEW.amount, NEW.deposit, NEW.cancelled) <> (OLD.amount, OLD.deposit, OLD.cancelled))
    EXECUTE FUNCTION tingting.refuse('a change must raise the version; is this an older Tingting?');

-- Ends a commit that was decided on rows that have changed since.
-- +goose StatementBegin
CREATE FUNCTION tingting.expect_unchanged(unchanged boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF NOT unchanged THEN
        RAISE serialization_failure USING MESSAGE = 'the books changed after they were read; the change is decided again';
    END IF;
END $$;
-- +goose StatementEnd

-- Restores -------------------------------------------------------------------

-- A restored database has forgotten numbers that others have seen. A restore
-- from a dump makes new tables, and one from a point in time starts a new timeline.
-- +goose StatementBegin
CREATE FUNCTION tingting.identity() RETURNS text LANGUAGE plpgsql AS $$
DECLARE
    tables text := 'tingting.orders'::regclass::oid;
BEGIN
    RETURN concat_ws(' ', tables, (SELECT system_identifier FROM pg_control_system()),
                     left(pg_walfile_name(pg_current_wal_lsn()), 8), current_setting('neon.timeline_id', true));
EXCEPTION WHEN insufficient_privilege OR feature_not_supported OR object_not_in_prerequisite_state THEN
    RETURN tables; -- a host that hides its log must still book money
END $$;
-- +goose StatementEnd

CREATE TABLE tingting.restores (
    identity     text NOT NULL,
    -- Identity is costly to read, and changes only with new tables or a new start of the server. These were the last.
    checked_for  text,
    -- When the last restore was noticed, and where versions and transaction ids went on from.
    noticed_at   timestamptz,
    least_number integer NOT NULL DEFAULT 1,
    only_row     boolean PRIMARY KEY DEFAULT true CHECK (only_row)
);
INSERT INTO tingting.restores (identity) VALUES (tingting.identity());

-- Returns the least number that a new version may have. After a restore that is
-- the seconds since 2020, which no shop's count of transactions has kept up with.
-- +goose StatementBegin
CREATE FUNCTION tingting.notice_restore() RETURNS integer LANGUAGE plpgsql AS $$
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
-- +goose StatementEnd

-- Recording ------------------------------------------------------------------

ALTER TYPE tingting.report ADD ATTRIBUTE received_at timestamptz, ADD ATTRIBUTE run_rules boolean;
DROP FUNCTION tingting.recognise;

-- Records one report, and says whether it made a transaction. It may instead
-- be a repeat, or pair with the transaction that another road brought.
-- +goose StatementBegin
CREATE FUNCTION tingting.record_sighting(r tingting.report) RETURNS boolean LANGUAGE plpgsql AS $$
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
END $$;
-- +goose StatementEnd

-- Records a JSON array of reports in one round trip, and says of each whether
-- it made a transaction. Its plans outlive the days when the tables were small,
-- so they may not choose a scan.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION tingting.record_sightings(told json)
RETURNS boolean[] LANGUAGE plpgsql SET enable_seqscan = off SET jit = off SET plan_cache_mode = force_generic_plan AS $$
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
-- +goose StatementEnd

-- A function, so that its plan is kept from one webhook to the next.
-- +goose StatementBegin
CREATE FUNCTION tingting.match_is_due() RETURNS boolean LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
    RETURN coalesce((SELECT min(run_at) <= now() FROM tingting.task_queue WHERE lane = 'ledger.match' AND finished_at IS NULL), false);
END $$;
-- +goose StatementEnd

-- Rows of the latest pass that were left out, because their account is not in the settings.
ALTER TABLE tingting.reconciliations ADD other_accounts integer NOT NULL DEFAULT 0;

CREATE TABLE tingting.sweeps (
    last_at  timestamptz NOT NULL,
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row)
);

REVOKE ALL ON FUNCTION tingting.words, tingting.order_words, tingting.reference_key, tingting.transaction_words, tingting.check_sums,
    tingting.refuse, tingting.expect_unchanged, tingting.identity, tingting.notice_restore, tingting.record_sighting,
    tingting.match_is_due FROM PUBLIC;
