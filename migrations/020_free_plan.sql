-- +goose Up

-- What AWS last said of an account on its Free plan. Only the alert function may ask, and the console shows the alert too.
CREATE TABLE tingting.aws_free_plan (
    only_row      boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    ends_at       timestamptz,
    dollars_left  double precision,
    first_seen_at timestamptz NOT NULL DEFAULT now(),
    seen_at       timestamptz NOT NULL DEFAULT now()
);
