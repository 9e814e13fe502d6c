-- +goose Up

-- People ---------------------------------------------------------------------

ALTER TABLE tingting.people
    -- On the password's row: the password in use, signed by each encryption key. Another one ends every login.
    ADD password_marks text[] NOT NULL DEFAULT '{}',
    -- The linked account may be of somebody who has since been shut out, so the bot gives it no login link.
    ADD telegram_doubted boolean NOT NULL DEFAULT false,
    -- The person may take these again, although the history has them.
    ADD earlier_names text[] NOT NULL DEFAULT '{}';

-- Nobody knows under which password this link was made.
UPDATE tingting.people SET telegram_doubted = true WHERE by_password AND telegram_id IS NOT NULL;

CREATE INDEX audit_log_people ON tingting.audit_log (person) WHERE person <> '' AND actor <> 'rule';
