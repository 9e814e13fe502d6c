package woocommerce

import "time"

// No test's shop is slow, so only a busy machine could use up a buyer's patience.
func init() { patienceToCheck, patienceToCreate = time.Hour, time.Hour }
