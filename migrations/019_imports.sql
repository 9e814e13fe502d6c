-- +goose Up

-- The columns that a person chose, for the next file with the same headers.
CREATE TABLE tingting.import_layouts (
    headers text PRIMARY KEY, -- a digest
    choices jsonb NOT NULL    -- by field: a column, as "$J", or "" for none
);

-- The last imports, whose pay links can be downloaded again.
CREATE TABLE tingting.imports (
    id               text PRIMARY KEY, -- a digest of order_references
    file_name        text NOT NULL,
    tab              text NOT NULL,
    period           text NOT NULL,
    months           text[] NOT NULL,  -- that the file named, as 2027-02
    order_references text[] NOT NULL,  -- in the order of the file's rows
    imported_at      timestamptz NOT NULL DEFAULT now()
);

-- The payment methods that WooCommerce's orders have shown, for the owner to tick.
CREATE TABLE tingting.woo_methods (
    id    text PRIMARY KEY,
    title text NOT NULL
);
-- The method by which an order came to us, and those that the last poll collected.
ALTER TABLE tingting.woo_orders ADD method text NOT NULL DEFAULT 'bacs';
ALTER TABLE tingting.woo_poll ADD methods text[] NOT NULL DEFAULT '{bacs}';
