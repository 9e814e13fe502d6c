-- +goose Up

-- What we last saw of each bank-transfer order in the shop. A field is copied
-- to our order only when it changes there, so a correction or an erasure made
-- here stays. Only the holder of the WooCommerce lane writes these rows.
CREATE TABLE tingting.woo_orders (
    id         bigint PRIMARY KEY CHECK (id > 0), -- the shop's; our order's reference is woo-<id>
    number     text NOT NULL,
    -- Digests: of the order's key, which tells it from another shop's order
    -- with the same id; of its items; and of its customer.
    identity   text NOT NULL,
    title      text NOT NULL,
    customer   text NOT NULL,
    total      bigint NOT NULL CHECK (total >= 0),
    ended      boolean NOT NULL, -- our order was cancelled because of the shop's
    paid_there boolean NOT NULL,
    open       boolean NOT NULL, -- money, a write to the shop or a person is still awaited
    note       text NOT NULL,    -- the last that we left there
    trouble    text NOT NULL,    -- what the team was told, for as long as it is so
    read_at    timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX woo_orders_open ON tingting.woo_orders (read_at) WHERE open;
CREATE INDEX woo_orders_trouble ON tingting.woo_orders (id) WHERE trouble <> '';

-- The hourly poll. It has one row.
CREATE TABLE tingting.woo_poll (
    one           boolean PRIMARY KEY DEFAULT true CHECK (one),
    -- By the shop's clock. Every earlier change has its task.
    changed_after timestamptz NOT NULL,
    checked_at    timestamptz,
    -- Polls in a row that failed, since when, and the latest cause.
    failures      integer NOT NULL DEFAULT 0,
    failing_since timestamptz,
    problem       text NOT NULL DEFAULT '',
    webhooks      jsonb NOT NULL DEFAULT '[]', -- ours, as last seen
    CONSTRAINT woo_failures_have_a_start CHECK ((failures = 0) = (failing_since IS NULL))
);
