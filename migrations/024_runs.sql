-- +goose Up

ALTER TABLE tingting.rules
    -- An id for each action, which stays with it through an edit, so that what is held follows it.
    ADD slots      integer[],
    -- Set while it is past its hourly limit. Calls from before resumed_at are not counted.
    ADD held_at    timestamptz,
    ADD resumed_at timestamptz NOT NULL DEFAULT '-infinity';

UPDATE tingting.rules SET slots = ARRAY(SELECT generate_series(0, json_array_length(definition -> 'do') - 1));
ALTER TABLE tingting.rules ALTER slots SET NOT NULL;

-- What the receipt's recipe made now goes by order.payment_received, and so do its runs.
WITH moved AS (
    UPDATE tingting.rules
    SET events = '{order.payment_received}',
        definition = json_build_object('name', name, 'enabled', definition -> 'enabled', 'when', 'order.payment_received', 'do', definition -> 'do')
    WHERE events = '{order.updated, order.created}' AND delay = '0'
      AND definition ->> 'if' = 'transaction != nil && transaction.direction == "in" && transaction.gateway != "opening"'
    RETURNING name)
UPDATE tingting.runs SET event_type = 'order.payment_received' WHERE rule IN (SELECT name FROM moved) AND state = 'started' AND transaction_id IS NOT NULL;

-- Runs -----------------------------------------------------------------------

CREATE TABLE tingting.earlier_actions AS
SELECT r.id AS run_id, s.*, t.attempts, t.created_at AS queued_at, z.created_at AS reserved_at, z.phone,
       -- After an edit, an action is known only if it is the one of its kind, in the run and in the rule.
       CASE WHEN rules.version = r.rule_version THEN s.number
            WHEN count(*) OVER (PARTITION BY r.id, s.kind) = 1 THEN (
                SELECT CASE count(*) WHEN 1 THEN min(n)::int - 1 END
                FROM json_array_elements(rules.definition -> 'do') WITH ORDINALITY AS each_one (action, n) WHERE action -> s.kind IS NOT NULL)
       END AS slot,
       s.kind = 'zalo' AND r.transaction_id IS NOT NULL AND NOT r.waits AS is_receipt
FROM tingting.action_states s JOIN tingting.runs r ON r.key = s.run_key LEFT JOIN tingting.rules ON rules.name = r.rule
LEFT JOIN tingting.task_queue t ON t.id = s.task_id LEFT JOIN tingting.zalo_sends z ON z.id = s.id;

DROP VIEW tingting.action_states;
DROP TABLE tingting.run_actions, tingting.zalo_sends;
DROP FUNCTION tingting.keep_timer CASCADE;
DROP INDEX tingting.task_queue_skipped;

ALTER TABLE tingting.runs RENAME reason TO detail;
ALTER TABLE tingting.runs
    DROP rule_version,
    ALTER key TYPE uuid USING key::uuid,
    -- Why it was skipped or has failed, with detail; see package cause.
    ADD code     text NOT NULL DEFAULT '',
    -- The person who had it run by hand, or again.
    ADD asked_by text,
    -- When it is next to be looked at: to start it, or for its parked actions.
    ADD look_at  timestamptz;

UPDATE tingting.runs SET look_at = start_at WHERE state = 'waiting';

ALTER TABLE tingting.runs
    ADD waited_long boolean GENERATED ALWAYS AS (look_at = start_at AND start_at - created_at > interval '1 hour') STORED;

CREATE INDEX runs_to_look_at ON tingting.runs (waited_long, look_at) WHERE look_at IS NOT NULL;

CREATE TABLE tingting.run_actions (
    run_id       bigint REFERENCES tingting.runs ON DELETE CASCADE,
    -- Set while it has a task. One that waits without a task is parked.
    task_id      bigint,
    -- When it could first go, or a person last asked for it.
    queued_at    timestamptz NOT NULL,
    -- Committed before a request leaves, and cleared only if that surely did not arrive.
    attempted_at timestamptz,
    slot         integer NOT NULL,
    -- How often a person has asked for it again.
    retries      integer NOT NULL DEFAULT 0,
    number       smallint,
    -- A message to a customer about their payment.
    is_receipt   boolean NOT NULL DEFAULT false,
    share_told   bigint, -- of a receipt that was attempted: how much of its money the order had then
    dismissed    boolean NOT NULL DEFAULT false,
    kind         text NOT NULL,
    status       text NOT NULL CHECK (status IN ('waiting', 'done', 'skipped', 'failed', 'unknown')),
    -- Why it waits, was skipped or has failed. For one that is done, detail is the answer.
    code         text NOT NULL DEFAULT '',
    detail       text NOT NULL DEFAULT '',
    recipient    text,
    -- The id under which it has been sent, if that is not the usual one.
    sent_as      text,
    sent         json,
    PRIMARY KEY (run_id, number)
);

CREATE INDEX run_actions_of_task ON tingting.run_actions (task_id) WHERE task_id IS NOT NULL;
CREATE INDEX run_actions_undone ON tingting.run_actions (status, run_id) WHERE status <> 'done';
CREATE INDEX run_actions_parked ON tingting.run_actions (code) WHERE status = 'waiting' AND task_id IS NULL;
CREATE INDEX run_actions_receipts ON tingting.run_actions (kind) WHERE is_receipt AND status = 'waiting';
CREATE INDEX run_actions_attempted ON tingting.run_actions (kind, attempted_at) WHERE attempted_at IS NOT NULL;

INSERT INTO tingting.run_actions (run_id, number, slot, kind, status, detail, retries, dismissed, is_receipt, task_id, queued_at, attempted_at, recipient, sent_as, sent)
SELECT run_id, number, coalesce(slot, -1), kind, status, CASE status WHEN 'done' THEN answer WHEN 'waiting' THEN '' ELSE reason END, retries, dismissed, is_receipt,
       CASE status WHEN 'waiting' THEN task_id END, coalesce(queued_at, now()),
       CASE WHEN kind = 'http' AND status IN ('waiting', 'failed') AND attempts > 0 AND reason !~ 'answered 4' THEN queued_at ELSE reserved_at END,
       nullif(phone, ''),
       CASE WHEN kind = 'http' AND task_id IS NOT NULL THEN format('evt_%s_%s', to_hex((extract(epoch FROM queued_at) * 1e6)::bigint), task_id) END,
       CASE WHEN sent::text <> '{}' THEN sent END
FROM tingting.earlier_actions;

-- A correction used to make a second receipt for one payment. Of those that still wait, none is needed but the first.
UPDATE tingting.run_actions a SET status = 'skipped', code = 'no_longer_true', task_id = NULL
FROM tingting.runs r
WHERE r.id = a.run_id AND r.event_type = 'order.payment_received' AND a.status = 'waiting' AND a.attempted_at IS NULL AND r.origin <> 'test' AND EXISTS (
    SELECT FROM tingting.runs other JOIN tingting.run_actions twin ON twin.run_id = other.id AND twin.number = a.number
    WHERE (other.rule, other.order_code, other.transaction_id) = (r.rule, r.order_code, r.transaction_id) AND other.origin <> 'test'
      AND (twin.status IN ('done', 'unknown') OR twin.status = 'waiting' AND other.id < r.id));

-- A task that waits keeps its place. It loses its claim, so that an older drainer records nothing.
UPDATE tingting.task_queue t
SET kind = 'action.' || a.kind, payload = jsonb_strip_nulls(jsonb_build_object('rule', r.rule, 'order_code', r.order_code)),
    idempotency_key = NULL, keep = false, status = 'pending', claim = NULL, lease_until = NULL,
    lane = CASE WHEN a.is_receipt THEN lane || ':receipts' ELSE lane END
FROM tingting.run_actions a JOIN tingting.runs r ON r.id = a.run_id WHERE t.id = a.task_id;

DELETE FROM tingting.task_queue WHERE starts_with(idempotency_key, 'tingting:run:') OR kind IN ('rule.start', 'rule.plan');
DROP TABLE tingting.earlier_actions;

-- The waits that a rule.plan task had still to place.
INSERT INTO tingting.runs (key, rule, event_id, event_type, event_at, origin, order_code, waits, start_at, look_at, state)
SELECT md5(r.name || ' ' || due.name)::uuid, r.name, 'due_' || due.name, 'order.due', o.due_at, 'live', o.code, true, due.moment, due.moment, 'waiting'
FROM tingting.rules r, tingting.orders o, LATERAL (SELECT o.code || '_' || extract(epoch FROM o.due_at)::bigint, o.due_at + r.delay) due (name, moment)
WHERE r.on_since IS NOT NULL AND 'order.due' = ANY (r.events) AND due.moment > now()
ON CONFLICT (key) DO NOTHING;

SELECT tingting.ensure_task('rule.look', min(look_at), false) FROM tingting.runs;

-- The reasons that were stored in English get their codes.
WITH known (text, code) AS (VALUES
    ('the rule''s condition (if) is false', 'condition_false'), ('the event has no order', 'no_order'), ('the event has no transaction', 'no_transaction'),
    ('the customer has no phone number', 'no_phone'), ('the text is empty', 'no_text'), ('the row''s key is empty', 'no_key'),
    ('the rule was turned off or changed', 'rule_off'), ('the order''s due date was moved', 'due_moved'),
    ('the rule''s moment for this due date had already passed', 'moment_passed'), ('a transfer that names this order waits in review', 'money_waits'),
    ('money has come for the order, or waits in review', 'has_money'), ('a test cancels no order', 'only_a_test'),
    ('this phone has had five messages today', 'recipient_limit'), ('a person cancelled its task', 'task_cancelled')
), of_runs AS (
    UPDATE tingting.runs SET code = known.code, detail = '' FROM known WHERE detail = known.text)
UPDATE tingting.run_actions SET code = known.code, detail = '' FROM known WHERE detail = known.text;

-- Notices --------------------------------------------------------------------

-- A message with buttons is now kept when it is sent, so that it can be edited however its money is settled.
ALTER TABLE tingting.telegram_messages RENAME first_tap TO kept_at;
-- The mark of each transaction's notice in the message, by the transaction's id.
ALTER TABLE tingting.telegram_messages ADD marks jsonb NOT NULL DEFAULT '{}';
