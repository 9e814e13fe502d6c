-- +goose Up

-- The webhook that we gave a bot. Without a row, taps would not reach us, so
-- notices show no buttons that need one.
CREATE TABLE tingting.telegram_webhooks (
    bot       text PRIMARY KEY,
    url       text NOT NULL,
    -- Tells which key signed the webhook's secret. It does not reveal the secret.
    key_check text NOT NULL
);

-- Messages whose buttons have been used. A tap brings the message as it was
-- then, so without this row two quick taps would undo each other's edit.
CREATE TABLE tingting.telegram_messages (
    chat       bigint NOT NULL,
    message_id bigint NOT NULL,
    first_tap  timestamptz NOT NULL DEFAULT now(),
    -- The text and the buttons at the first tap.
    original   jsonb NOT NULL,
    -- What was done about each notice, by the notice's mark in the message.
    notes      jsonb NOT NULL,
    PRIMARY KEY (chat, message_id)
);
CREATE INDEX telegram_messages_age ON tingting.telegram_messages (first_tap);
