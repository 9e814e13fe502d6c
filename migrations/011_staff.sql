-- +goose Up

-- The people who may use the console and the bot. No password is stored: the
-- shop's one password is a setting, and everybody else comes in by a signed link.
CREATE TABLE tingting.people (
    id              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name            text NOT NULL,
    -- The name in lower case, made by the program, as the database's locale may not know Vietnamese.
    name_key        text NOT NULL CONSTRAINT people_name_taken UNIQUE,
    role            text NOT NULL CHECK (role IN ('viewer', 'staff', 'owner')),
    -- Whoever types the password. There is one such row, and it is always an owner.
    by_password     boolean NOT NULL DEFAULT false CHECK (NOT by_password OR role = 'owner'),
    version         integer NOT NULL DEFAULT 1,
    -- A link or a code names its serial, and using it raises that, so it works once.
    invite_serial   integer NOT NULL DEFAULT 1,
    telegram_serial integer NOT NULL DEFAULT 1,
    -- Deferrable, so that one statement can move an account from one person to another.
    telegram_id     bigint UNIQUE DEFERRABLE,
    created_at      timestamptz NOT NULL DEFAULT now(),
    seen_at         timestamptz
);
CREATE UNIQUE INDEX people_by_password ON tingting.people (by_password) WHERE by_password;

-- Its name is empty until it is given one, and is shown in the shop's language.
INSERT INTO tingting.people (name, name_key, role, by_password) VALUES ('', '', 'owner', true);

-- A browser that is logged in. Its cookie also needs a signature, so a copy of this table opens nothing.
CREATE TABLE tingting.logins (
    id        text PRIMARY KEY,
    person_id bigint NOT NULL REFERENCES tingting.people ON DELETE CASCADE,
    used_at   timestamptz NOT NULL DEFAULT now()
);
CREATE INDEX logins_by_person ON tingting.logins (person_id);
