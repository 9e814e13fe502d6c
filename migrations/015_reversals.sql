-- +goose Up

-- What a person's last act on a transaction changed, so that Undo can put all of it back.
CREATE TABLE tingting.reversals (
    transaction_id bigint PRIMARY KEY REFERENCES tingting.transactions,
    earlier        jsonb NOT NULL
);
