-- +goose Up

CREATE TABLE tingting.rules (
    name       text PRIMARY KEY,
    -- json keeps the order of a row's columns, which jsonb would not.
    definition json NOT NULL,
    -- Since when it is on, or null. It sees no earlier event.
    on_since   timestamptz,
    -- Copied from the definition: its event types, and the time from an event to its start.
    events     text[] NOT NULL,
    delay      interval NOT NULL,
    -- The console's form that made it, and its answers, until it is changed in another way.
    recipe     json,
    version    integer NOT NULL DEFAULT 1,
    updated_at timestamptz NOT NULL DEFAULT now(),
    updated_by text NOT NULL
);

-- Has a row while the built-in Telegram notices are turned off.
CREATE TABLE tingting.notices_off (only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row));

-- One rule's work on one event. It outlives its rule, and holds no copy of its order.
CREATE TABLE tingting.runs (
    id             bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    -- A digest of the rule and the event, so that one event starts one rule once.
    -- A wait that is dropped gives its key up.
    key            text UNIQUE,
    rule           text NOT NULL,
    rule_version   integer NOT NULL,
    event_id       text NOT NULL,
    event_type     text NOT NULL,
    event_at       timestamptz NOT NULL, -- for order.due, the order's due_at
    origin         text NOT NULL,
    order_code     text,
    transaction_id bigint,
    data           json, -- of a custom event
    waits          boolean NOT NULL,
    start_at       timestamptz NOT NULL,
    created_at     timestamptz NOT NULL DEFAULT now(),
    -- Once it has started, its actions decide its status.
    state          text NOT NULL CHECK (state IN ('waiting', 'started', 'skipped', 'failed')),
    reason         text NOT NULL DEFAULT '',
    dismissed      boolean NOT NULL DEFAULT false
);
CREATE INDEX runs_of_rule ON tingting.runs (rule, id);
CREATE INDEX runs_of_order ON tingting.runs (order_code, id) WHERE order_code IS NOT NULL;
CREATE INDEX runs_unstarted ON tingting.runs (state, rule) WHERE state IN ('waiting', 'failed');
CREATE INDEX runs_by_age ON tingting.runs (start_at);

-- For turning on a rule that waits for order.due.
CREATE INDEX orders_by_due ON tingting.orders (due_at) WHERE due_at IS NOT NULL;

CREATE TABLE tingting.run_actions (
    run_key   text REFERENCES tingting.runs (key) ON DELETE CASCADE,
    number    integer,
    -- How often a person has had it made anew.
    retries   integer NOT NULL DEFAULT 0,
    -- Names its task, and its row in zalo_sends.
    id        text NOT NULL GENERATED ALWAYS AS (run_key || 'n' || number::text || 'r' || retries::text) STORED,
    kind      text NOT NULL,
    sent      json NOT NULL,
    -- Set if it never had a task.
    ended     text CHECK (ended IN ('skipped', 'failed')),
    reason    text NOT NULL DEFAULT '',
    dismissed boolean NOT NULL DEFAULT false,
    PRIMARY KEY (run_key, number)
);
CREATE INDEX run_actions_ended ON tingting.run_actions (ended) WHERE ended IS NOT NULL;
CREATE INDEX task_queue_skipped ON tingting.task_queue (id) WHERE starts_with(answer, 'skipped: ');

-- A Zalo message that may have been sent. The row is committed before the request leaves.
CREATE TABLE tingting.zalo_sends (
    id         text PRIMARY KEY,
    state      text NOT NULL DEFAULT 'unknown' CHECK (state IN ('unknown', 'sent')),
    answer     text NOT NULL,
    -- Both null if this database never sent it, but the one that it was restored from may have.
    phone      text,
    data       jsonb,
    created_at timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX zalo_sends_by_age ON tingting.zalo_sends (created_at);

-- The id that a tab had when a rule last wrote to it, which finds it after a rename.
CREATE TABLE tingting.sheet_tabs (
    spreadsheet text,
    name        text,
    tab_id      bigint NOT NULL,
    PRIMARY KEY (spreadsheet, name)
);

-- An action's status is read from its task, so the two cannot disagree. A
-- task is pruned only after it has completed, or been dismissed.
CREATE VIEW tingting.action_states AS
SELECT a.run_key, a.number, a.retries, a.id, a.kind, t.id AS task_id,
       -- A message may have been brought up to date, or shortened, on its way.
       CASE WHEN z.phone <> '' THEN jsonb_set(jsonb_set(a.sent::jsonb, '{zalo, data}', z.data), '{zalo, phone}', to_jsonb(z.phone))::json
            ELSE a.sent END AS sent,
       s.status, a.dismissed OR t.cancelled IS TRUE AS dismissed,
       CASE s.status WHEN 'done' THEN coalesce(z.answer, t.answer, '') ELSE '' END AS answer,
       CASE WHEN a.ended IS NOT NULL THEN a.reason
            WHEN s.status = 'done' THEN ''
            WHEN s.status = 'skipped' THEN substr(t.answer, length('skipped: ') + 1)
            WHEN s.status = 'unknown' THEN z.answer
            ELSE coalesce(CASE s.status WHEN 'waiting' THEN (
                              SELECT coalesce(nullif(problem, ''), nullif(cause, '')) FROM tingting.task_lanes WHERE kind = t.lane) END,
                          t.errors -> -1 ->> 'message', CASE WHEN t.cancelled THEN 'a person cancelled its task' ELSE '' END)
       END AS reason
FROM tingting.run_actions a
LEFT JOIN LATERAL (SELECT * FROM tingting.task_queue WHERE idempotency_key = 'tingting:run:' || a.id LIMIT 1) t ON true
LEFT JOIN LATERAL (SELECT * FROM tingting.zalo_sends WHERE id = a.id LIMIT 1) z ON true,
LATERAL (SELECT CASE WHEN a.ended IS NOT NULL THEN a.ended
                     WHEN z.state = 'sent' THEN 'done'
                     WHEN t.status IN ('pending', 'processing') THEN 'waiting'
                     WHEN starts_with(t.answer, 'skipped: ') THEN 'skipped'
                     WHEN t.status = 'completed' THEN 'done'
                     WHEN z.state = 'unknown' THEN 'unknown'
                     WHEN t.status = 'failed' THEN 'failed'
                     ELSE 'done' END) s (status);

-- A waiting run has one task, due at its start.
-- +goose StatementBegin
CREATE FUNCTION tingting.keep_timer() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
DECLARE
    timer text := 'tingting:timer:' || coalesce(NEW.id, OLD.id);
BEGIN
    IF TG_OP = 'INSERT' THEN
        INSERT INTO tingting.task_queue (kind, payload, idempotency_key, run_at)
        VALUES ('rule.start', to_jsonb(NEW.id), timer, greatest(NEW.start_at, now()));
    ELSIF NEW.state = 'waiting' THEN
        UPDATE tingting.task_queue SET run_at = greatest(NEW.start_at, now()), rides_sweep = NEW.start_at > now() + interval '1 hour'
        WHERE idempotency_key = timer AND status = 'pending';
    ELSE
        DELETE FROM tingting.task_queue WHERE idempotency_key = timer AND status IN ('pending', 'failed');
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd
CREATE TRIGGER set_timer AFTER INSERT ON tingting.runs
    FOR EACH ROW WHEN (NEW.state = 'waiting') EXECUTE FUNCTION tingting.keep_timer();
CREATE TRIGGER move_timer AFTER UPDATE OF state, start_at OR DELETE ON tingting.runs
    FOR EACH ROW WHEN (OLD.state = 'waiting') EXECUTE FUNCTION tingting.keep_timer();

REVOKE ALL ON FUNCTION tingting.keep_timer FROM PUBLIC;
