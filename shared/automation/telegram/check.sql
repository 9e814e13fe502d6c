-- Says what is wrong with a telegram.send from outside, or returns null.
CREATE OR REPLACE FUNCTION tingting.check_telegram_send(payload jsonb) RETURNS text LANGUAGE sql IMMUTABLE AS $$
SELECT coalesce(tingting.check_fields('telegram.send', payload, '{text}'), CASE
    WHEN jsonb_typeof(payload -> 'text') IS DISTINCT FROM 'string' OR payload ->> 'text' !~ '\S'
        THEN 'payload.text must be a string that is not blank'
    -- Telegram counts UTF-16 units: a character beyond U+FFFF is two.
    WHEN length(regexp_replace(left(payload ->> 'text', 4097), '[\U00010000-\U0010FFFF]', '..', 'g')) > 4096
        THEN 'payload.text is longer than Telegram''s limit of 4096 characters'
    END)
$$;
REVOKE ALL ON FUNCTION tingting.check_telegram_send FROM PUBLIC;
