-- +goose Up

-- What has been seen to work, for the checklist, where no other table shows it.
CREATE TABLE tingting.evidence (
    -- Such as "gateway sepay" for its test call.
    subject text COLLATE "C" PRIMARY KEY,
    seen_at timestamptz NOT NULL
);
