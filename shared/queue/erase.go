package queue

import "github.com/jackc/pgx/v5"

// EraseIn takes a customer's details out of the sends that name one of the order codes. An event on its
// way to the shop gets the fields of blank, which is JSON. From any other text, the details are cut out.
func EraseIn(batch *pgx.Batch, codes, details []string, blank string) {
	batch.Queue(`
		UPDATE tingting.task_queue
		SET payload = CASE WHEN payload #>> '{body, data, code}' = ANY ($1::text[])
		                   THEN jsonb_set(payload, '{body, data}', payload #> '{body, data}' || $3::text::jsonb)
		                   ELSE tingting.without_details(payload, $2::text[]) END,
		    answer = tingting.without_details(to_jsonb(answer), $2::text[]) #>> '{}', errors = tingting.without_details(errors, $2::text[])
		WHERE is_send AND payload::text ~ ('\m(' || array_to_string($1::text[], '|') || ')\M')`, codes, append([]string{}, details...), blank)
}
