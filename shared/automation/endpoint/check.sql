-- Says what is wrong with a webhook.send from outside, or returns null.
CREATE OR REPLACE FUNCTION tingting.check_webhook_send(payload jsonb) RETURNS text LANGUAGE sql IMMUTABLE AS $$
SELECT coalesce(tingting.check_fields('webhook.send', payload, '{type,data}'), CASE
    WHEN jsonb_typeof(payload -> 'type') IS DISTINCT FROM 'string' OR payload ->> 'type' !~ '^[A-Za-z0-9_.-]{1,100}$'
        THEN 'payload.type must be a name such as stock.low: up to 100 letters, digits, dots, hyphens or underscores'
    WHEN NOT payload ? 'data' THEN 'payload.data is missing'
    WHEN octet_length(payload::text) > 1048576 THEN 'payload is larger than the limit of 1 MiB'
    END)
$$;
REVOKE ALL ON FUNCTION tingting.check_webhook_send FROM PUBLIC;
