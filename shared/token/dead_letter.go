package token

// DeadLetter is the newest of an OA's dead letters that still matter: one that is
// not handled, or a failed refresh that no success has followed. Handling a
// letter does not end an outage, so the second kind counts either way.
type DeadLetter struct{ Event }

// A letter about an older pair is left out: it was written while that pair's
// successor was being committed, too late for the commit to mark it. The columns
// are named after DeadLetter's fields.
const deadLettersSQL = `
	WITH letters AS (
		SELECT e.* FROM tingting.zalo_token_events e
		WHERE status = 'dead' AND handled_at IS NULL
		  AND NOT EXISTS (SELECT FROM tingting.zalo_oa_token t WHERE t.oa_id = e.oa_id AND t.generation > e.generation)
		UNION
		SELECT e.* FROM tingting.zalo_oa_token t, LATERAL (
			SELECT * FROM tingting.zalo_token_events
			WHERE oa_id = t.oa_id AND cause <> '` + string(CauseConnectFailed) + `' ORDER BY id DESC LIMIT 1) e
		WHERE e.status = 'dead' AND e.generation = t.generation AND e.cause <> '` + string(CauseWrongOA) + `' AND t.state <> 'exported')
	SELECT DISTINCT ON (oa_id) id, oa_id AS oaid, true AS dead, cause, zalo_code AS zalocode, detail, raw_response AS reply,
	       created_at AS createdat, handled_at AS handledat
	FROM letters ORDER BY oa_id, id DESC`
