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

-- Search ---------------------------------------------------------------------

-- As memo.Fold. It is done here so that stored orders need no rewriting, and no row holds its metadata twice.
CREATE FUNCTION tingting.fold(t text) RETURNS text LANGUAGE sql IMMUTABLE
RETURN regexp_replace(upper(CASE WHEN octet_length(t) = length(t) THEN t
                                 ELSE regexp_replace(translate(normalize(t, NFKD), 'đĐðÐ', 'DDDD'), '[\u0300-\u036f\u200b-\u200f\ufeff]+', '', 'g')
                            END COLLATE "C"), '[^A-Z0-9]+', ' ', 'g');

-- The index finds words by their start. So what is sought by its end is written backwards, with a ~
-- first. The phone and the reference are in it only that way, which leaves the code as the one new entry.
-- +goose StatementBegin
CREATE FUNCTION tingting.order_terms(code text, reference text, phone text, folded text, metadata jsonb, amount bigint, deposit bigint,
                                     paid bigint, owed bigint) RETURNS tsvector LANGUAGE plpgsql IMMUTABLE AS $$
BEGIN
    reference := left(replace(tingting.fold(reference), ' ', ''), 200);
    phone := ltrim(phone, '+');
    IF metadata <> '{}' THEN
        folded := folded || tingting.fold(metadata::text);
    END IF;
    RETURN array_to_tsvector(array_remove(
        array_remove(array_remove(string_to_array(left(folded, 2000), ' '), reference), phone)
        || array_remove(ARRAY[code, reverse(code || '~'), reverse(nullif(reference, '') || '~'), reverse(nullif(phone, '') || '~'), amount::text,
                              nullif(deposit, 0)::text, nullif(owed, 0)::text,
                              CASE WHEN owed > 0 AND paid < deposit THEN (deposit - paid)::text END], NULL), ''));
END $$;
-- +goose StatementEnd

DROP INDEX tingting.orders_words;
CREATE INDEX orders_words ON tingting.orders
    USING gin (tingting.order_terms(code, reference, customer_phone, folded, metadata, amount, deposit, paid, owed))
    WITH (gin_pending_list_limit = 64);

-- These give the first of the queries that finds anything, and up to so many of its rows, in no order.
-- Left to itself, the planner may read the table in the hope of early hits.
-- +goose StatementBegin
CREATE FUNCTION tingting.find_orders(queries tsquery[], most integer, OUT query tsquery, OUT ids bigint[])
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET jit = off AS $$
BEGIN
    FOREACH query IN ARRAY queries LOOP
        ids := ARRAY(SELECT id FROM tingting.orders
                     WHERE tingting.order_terms(code, reference, customer_phone, folded, metadata, amount, deposit, paid, owed) @@ query LIMIT most);
        EXIT WHEN ids <> '{}';
    END LOOP;
END $$;

-- The index leaves pending rows out.
CREATE FUNCTION tingting.find_transactions(queries tsquery[], most integer, OUT query tsquery, OUT ids bigint[])
LANGUAGE plpgsql STABLE SET enable_seqscan = off SET jit = off AS $$
BEGIN
    FOREACH query IN ARRAY queries LOOP
        ids := ARRAY(SELECT id FROM tingting.transactions WHERE status <> 'pending' AND tingting.transaction_words(folded, reference, amount) @@ query
                     UNION ALL
                     SELECT id FROM tingting.transactions WHERE status = 'pending' AND tingting.transaction_words(folded, reference, amount) @@ query
                     LIMIT most);
        EXIT WHEN ids <> '{}';
    END LOOP;
END $$;
-- +goose StatementEnd

REVOKE ALL ON FUNCTION tingting.fold, tingting.order_terms, tingting.find_orders, tingting.find_transactions FROM PUBLIC;
