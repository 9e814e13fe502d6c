-- +goose Up

-- Fees and returned goods ----------------------------------------------------

-- Like amount, these are corrected by more rows, and so leave with their allocation.
ALTER TABLE tingting.allocations
    -- Pays the order too, though it never reached the shop: a shipper or a gateway took it.
    ADD fee      bigint NOT NULL DEFAULT 0,
    -- The part of a refund that was for goods that came back, and so is not owed again.
    ADD returned bigint NOT NULL DEFAULT 0,
    DROP CONSTRAINT allocations_amount_check,
    ADD CONSTRAINT allocations_change_something CHECK (amount <> 0 OR fee <> 0 OR returned <> 0);

ALTER TABLE tingting.transactions
    -- What its allocations' fees add up to.
    ADD fees       bigint NOT NULL DEFAULT 0,
    -- A person has said of this refund that the customer is to pay it again. That outlives its allocations.
    ADD still_owed boolean NOT NULL DEFAULT false;

ALTER TABLE tingting.orders
    -- The part of a cancelled order's paid that the shop has said it keeps.
    ADD kept             bigint NOT NULL DEFAULT 0,
    -- The part of returned that had outlived its refund under schema 15. It stays, so that no upgrade bills a customer.
    ADD carried_returned bigint NOT NULL DEFAULT 0;

-- They come back below, with more to check.
DROP TRIGGER sums_agree ON tingting.allocations;
DROP TRIGGER sums_agree ON tingting.orders;
DROP TRIGGER sums_agree ON tingting.transactions;

-- Which refund was for goods was never stored. It is most likely one that was made
-- while the order was paid in full, and not the part of it that gave back a surplus.
WITH share AS (
    SELECT a.order_id, a.transaction_id, sum(a.amount) AS amount,
           -- A debit that was paired has the place of its entry.
           least(min(a.id), (SELECT min(id) FROM tingting.allocations
                             WHERE transaction_id = t.related_id AND order_id = a.order_id AND t.direction = 'out')) AS place
    FROM tingting.allocations a JOIN tingting.transactions t ON t.id = a.transaction_id
    WHERE a.order_id IN (SELECT id FROM tingting.orders WHERE returned > 0)
    GROUP BY a.order_id, a.transaction_id, t.related_id, t.direction HAVING sum(a.amount) <> 0
), step AS (
    SELECT share.*, sum(amount) OVER (PARTITION BY order_id ORDER BY place, transaction_id) - amount AS paid_before FROM share
), part AS (
    SELECT s.order_id, s.transaction_id, p.amount, o.returned,
           sum(p.amount) OVER (PARTITION BY s.order_id ORDER BY p.is_surplus, least(s.paid_before, o.amount) DESC, s.place DESC, s.transaction_id)
               - p.amount AS taken_before
    FROM step s JOIN tingting.orders o ON o.id = s.order_id,
         LATERAL (SELECT least(greatest(s.paid_before - o.amount, 0), -s.amount) AS surplus) x,
         LATERAL (VALUES (false, -s.amount - surplus), (true, surplus)) p (is_surplus, amount)
    WHERE s.amount < 0
)
INSERT INTO tingting.allocations (transaction_id, order_id, amount, returned, actor)
SELECT transaction_id, order_id, 0, sum(least(amount, returned - taken_before)), 'auto'
FROM part WHERE amount > 0 AND taken_before < returned GROUP BY order_id, transaction_id;

-- A cancelled order owes nothing either way, so it carries nothing into a reopening.
UPDATE tingting.orders o
SET returned = CASE WHEN cancelled THEN backed.returned ELSE o.returned END,
    carried_returned = CASE WHEN cancelled THEN 0 ELSE o.returned - backed.returned END
FROM (SELECT id, (SELECT coalesce(sum(returned), 0) FROM tingting.allocations WHERE order_id = orders.id) AS returned
      FROM tingting.orders WHERE returned > 0) backed
WHERE o.id = backed.id AND o.returned <> backed.returned;

-- Orders that were paid in full once -------------------------------------------

-- The first version said order.paid of these, and then their amount was raised or
-- their money left. Its audit lines have no amount and no detail.
WITH moment AS (
    SELECT a.id, a.at, o.id AS order_id, o.amount
    FROM tingting.audit_log a, unnest(ARRAY[a.order_id, a.from_order_id]) AS named (id) JOIN tingting.orders o USING (id)
    WHERE a.amount IS NULL AND a.detail = '' AND a.act IN ('change', 'refund', 'assign', 'move', 'ignore') AND NOT o.settled
)
UPDATE tingting.orders SET settled = true WHERE id IN (
    SELECT m.order_id FROM moment m
    WHERE NOT EXISTS (SELECT FROM tingting.audit_log WHERE order_id = m.order_id AND act = 'cancel' AND id < m.id)
      AND coalesce((SELECT (before ->> 'amount')::bigint FROM tingting.audit_log
                    WHERE order_id = m.order_id AND act = 'change' AND id >= m.id ORDER BY id LIMIT 1), m.amount)
       <= (SELECT sum(CASE t.direction WHEN 'in' THEN t.amount ELSE -t.amount END) FROM tingting.transactions t
           WHERE t.id IN (SELECT transaction_id FROM tingting.allocations WHERE order_id = m.order_id
                          UNION SELECT transaction_id FROM tingting.audit_log WHERE from_order_id = m.order_id)
             -- It was where the last act before the moment put it or, if there is none, where the matching did.
             AND m.order_id = CASE
                 WHEN EXISTS (SELECT FROM tingting.audit_log WHERE transaction_id = t.id AND id < m.id)
                     THEN (SELECT order_id FROM tingting.audit_log WHERE transaction_id = t.id AND id < m.id ORDER BY id DESC LIMIT 1)
                 WHEN t.created_at > m.at THEN NULL
                 WHEN EXISTS (SELECT FROM tingting.audit_log WHERE transaction_id = t.id)
                     THEN (SELECT from_order_id FROM tingting.audit_log WHERE transaction_id = t.id ORDER BY id LIMIT 1)
                 ELSE t.order_id END));

-- Undo ---------------------------------------------------------------------------

ALTER TABLE tingting.audit_log
    ADD fee  bigint,
    -- It takes back the act before it.
    ADD undo boolean NOT NULL DEFAULT false;

-- What a person's last act on a transaction or an order changed. The rows of schema 15 lack what a refund had returned.
DROP TABLE tingting.reversals;
CREATE TABLE tingting.reversals (
    transaction_id bigint UNIQUE REFERENCES tingting.transactions,
    order_id       bigint UNIQUE REFERENCES tingting.orders,
    earlier        jsonb NOT NULL,
    CHECK (num_nonnulls(transaction_id, order_id) = 1)
);

-- Lists --------------------------------------------------------------------------

DROP INDEX tingting.orders_holding, tingting.orders_created;
CREATE INDEX orders_holding ON tingting.orders (id) WHERE cancelled AND paid > kept;
CREATE INDEX orders_overpaid ON tingting.orders (id) WHERE NOT cancelled AND paid + returned > amount;
CREATE INDEX orders_placed ON tingting.orders (placed_at);

-- Guards -------------------------------------------------------------------------

-- Its plans outlive the days when the tables were small, so it may not choose a scan.
-- +goose StatementBegin
CREATE OR REPLACE FUNCTION tingting.check_sums() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off SET plan_cache_mode = force_generic_plan AS $$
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
        PERFORM FROM tingting.orders o, (
            SELECT coalesce(sum(amount + fee), 0) AS paid, coalesce(sum(returned), 0) AS returned
            FROM tingting.allocations WHERE order_id = the_order) total
        WHERE o.id = the_order AND o.paid = total.paid AND o.returned = total.returned + o.carried_returned;
        IF NOT FOUND THEN
            RAISE check_violation USING MESSAGE = format('paid or returned of order %s is not the sum of its allocations', the_order);
        END IF;
    END IF;
    IF the_transaction IS NOT NULL THEN
        -- Only a payment has a fee, and only a refund has returned goods.
        PERFORM FROM tingting.transactions t, (
            SELECT coalesce(sum(amount), 0) AS amount, coalesce(sum(fee), 0) AS fees,
                   bool_and((fee = 0 OR fee > 0 AND amount > 0) AND returned BETWEEN 0 AND greatest(-amount, 0)) IS NOT FALSE AS sound
            FROM (SELECT sum(amount) AS amount, sum(fee) AS fee, sum(returned) AS returned
                  FROM tingting.allocations WHERE transaction_id = the_transaction GROUP BY order_id) shares) total
        WHERE t.id = the_transaction AND total.sound AND t.fees = total.fees
          AND CASE t.direction WHEN 'in' THEN t.allocated ELSE -t.allocated END = total.amount;
        IF NOT FOUND THEN
            RAISE check_violation USING MESSAGE = format('the allocations of transaction %s do not add up', the_transaction);
        END IF;
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE CONSTRAINT TRIGGER sums_agree AFTER INSERT ON tingting.allocations INITIALLY DEFERRED
    FOR EACH ROW EXECUTE FUNCTION tingting.check_sums();
CREATE CONSTRAINT TRIGGER sums_agree AFTER UPDATE ON tingting.orders INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.paid <> OLD.paid OR NEW.returned <> OLD.returned) EXECUTE FUNCTION tingting.check_sums();
CREATE CONSTRAINT TRIGGER sums_agree AFTER UPDATE ON tingting.transactions INITIALLY DEFERRED
    FOR EACH ROW WHEN (NEW.allocated <> OLD.allocated OR NEW.fees <> OLD.fees) EXECUTE FUNCTION tingting.check_sums();

-- Erasing ------------------------------------------------------------------------

-- Blanks the notes of these entries, wherever a document holds one of them.
-- +goose StatementBegin
CREATE FUNCTION tingting.without_notes(document jsonb, entries bigint[]) RETURNS jsonb LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    IF document ->> 'gateway' IN ('cash', 'refund') AND document ->> 'id' = ANY (entries::text[]) THEN
        RETURN document || '{"memo": ""}';
    END IF;
    RETURN CASE jsonb_typeof(document)
        WHEN 'object' THEN (SELECT coalesce(jsonb_object_agg(key, tingting.without_notes(value, entries)), '{}') FROM jsonb_each(document))
        WHEN 'array' THEN (SELECT coalesce(jsonb_agg(tingting.without_notes(value, entries) ORDER BY ordinality), '[]')
                           FROM jsonb_array_elements(document) WITH ORDINALITY)
        ELSE document END;
END $$;
-- +goose StatementEnd
REVOKE ALL ON FUNCTION tingting.without_notes FROM PUBLIC;
