package queue

import "github.com/jackc/pgx/v5"

// Erasure is what a customer's erasure takes out of the sends that are about them.
type Erasure struct {
	// Mention is a pattern for ~* that finds a text which is about the customer.
	Mention string
	// An event of one of these orders gets the fields of Blank, which is JSON.
	Codes []string
	Blank string
	// These entries lose their notes, and any other text the Details.
	Entries []int64
	Details []string
}

// EraseIn adds an erasure to a commit. The payloads of failed and completed sends are kept too, so it takes them all.
func EraseIn(batch *pgx.Batch, e Erasure) {
	batch.Queue(`
		UPDATE tingting.task_queue
		SET payload = CASE WHEN payload #>> '{body, data, code}' = ANY ($2::text[])
		                   THEN jsonb_set(payload, '{body, data}', tingting.without_notes(payload #> '{body, data}', $4::bigint[]) || $3::text::jsonb)
		                   ELSE tingting.without_details(tingting.without_notes(payload, $4), $5::text[]) END,
		    answer = tingting.without_details(to_jsonb(answer), $5) #>> '{}', errors = tingting.without_details(errors, $5)
		WHERE is_send AND (payload::text ~* $1 OR EXISTS (
			SELECT FROM unnest($4::bigint[]) id WHERE payload #> '{body, data}' @> jsonb_build_object('id', id)
			                             OR payload #> '{body, data, transactions}' @> jsonb_build_array(jsonb_build_object('id', id))))`,
		e.Mention, e.Codes, e.Blank, e.Entries, append([]string{}, e.Details...))
}
