-- +goose Up

-- For telling whether a sheet's row about a transaction has been overtaken by a later one.
CREATE INDEX runs_of_transaction ON tingting.runs (transaction_id) WHERE starts_with(event_type, 'transaction.');
