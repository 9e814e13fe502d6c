-- +goose Up

-- A payer with a permanent code, which no order has. What they owe and their credit are sums of
-- other rows. Every change to those writes this row too, so that two changes cannot miss each other.
CREATE TABLE tingting.customers (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    code        text COLLATE "C" NOT NULL UNIQUE CHECK (code ~ '^[A-Z][A-Z0-9]*$'),
    generated   boolean NOT NULL,
    reference   text NOT NULL,
    -- See ledger.CustomerKey.
    reference_key text NOT NULL UNIQUE,
    request_key text UNIQUE,
    name        text NOT NULL,
    phone       text NOT NULL,
    email       text NOT NULL,
    erased      boolean NOT NULL,
    -- As an order's: the words for search, and what a memo may hold.
    folded      text NOT NULL,
    clues       text[] NOT NULL,
    -- See ledger.planRow. The earliest of them makes its next order on bills_on.
    plans       jsonb NOT NULL,
    bills_on    date,
    -- The last day for which customer.due was written.
    last_due_on date,
    version     integer NOT NULL,
    created_at  timestamptz NOT NULL,
    updated_at  timestamptz NOT NULL
);
CREATE INDEX customers_clues ON tingting.customers USING gin (clues) WITH (gin_pending_list_limit = 64);
CREATE INDEX customers_billing ON tingting.customers (bills_on) WHERE bills_on IS NOT NULL;
CREATE TRIGGER keep BEFORE DELETE OR TRUNCATE ON tingting.customers
    EXECUTE FUNCTION tingting.refuse('rows are never deleted; erase the customer instead');

ALTER TABLE tingting.orders ADD customer_code text COLLATE "C" REFERENCES tingting.customers (code);
CREATE INDEX orders_of_customer ON tingting.orders (customer_code, id) WHERE customer_code IS NOT NULL;
-- Without the phone in its condition, the planner may read all of it to find one customer's orders.
CREATE INDEX orders_of_customer_by_phone ON tingting.orders (customer_phone) WHERE customer_code IS NOT NULL AND customer_phone <> '';
-- A change reads only these of a customer's orders, however long their history.
CREATE INDEX orders_owed_by_customer ON tingting.orders (customer_code) WHERE customer_code IS NOT NULL AND owed > 0;
CREATE INDEX orders_overpaid_by_customer ON tingting.orders (customer_code)
    WHERE customer_code IS NOT NULL AND paid > CASE WHEN cancelled THEN kept ELSE amount END;
CREATE INDEX orders_own_code_by_customer ON tingting.orders (customer_code) INCLUDE (code) WHERE customer_code IS NOT NULL AND NOT generated;

ALTER TABLE tingting.transactions
    -- Whose credit its rest is. The rest of a debit is credit that was given back.
    ADD customer_code text COLLATE "C" REFERENCES tingting.customers (code),
    -- By customer, the payment that customer.payment_received was written for: its own id, or that of the copy whose place it took.
    ADD received_as   jsonb,
    DROP CONSTRAINT money_is_well_formed,
    DROP waits;

-- Money that is all credit is matched too.
ALTER TABLE tingting.transactions
    ADD CONSTRAINT money_is_well_formed CHECK (
        tingting.money_is_well_formed(amount, direction, status, CASE WHEN customer_code IS NULL THEN order_id ELSE 0 END)),
    -- The one definition of money that waits for a person. Most debits belong to no order, and wait for nobody. Nor does credit.
    ADD waits boolean NOT NULL GENERATED ALWAYS AS (
        status = 'review'
        OR label = '' AND customer_code IS NULL AND (status = 'unmatched' AND direction = 'in' OR status = 'matched' AND allocated < amount)) STORED;

CREATE INDEX transactions_waiting ON tingting.transactions (booked_at, id) WHERE waits;
CREATE INDEX transactions_waiting_since ON tingting.transactions (created_at) WHERE waits;
CREATE INDEX transactions_waiting_listed ON tingting.transactions (direction, id) WHERE waits;
CREATE INDEX transactions_of_customer ON tingting.transactions (customer_code, booked_at) WHERE customer_code IS NOT NULL;
CREATE INDEX transactions_credit ON tingting.transactions (customer_code) WHERE customer_code IS NOT NULL AND allocated < amount;

ALTER TABLE tingting.audit_log ADD customer_code text COLLATE "C" REFERENCES tingting.customers (code);
CREATE INDEX audit_log_customer ON tingting.audit_log (customer_code) WHERE customer_code IS NOT NULL;

-- Set for a run of one of a customer's own events.
ALTER TABLE tingting.runs ADD customer_code text;
CREATE INDEX runs_of_customer ON tingting.runs (customer_code) WHERE customer_code IS NOT NULL;
