package token

// TakeOver takes on the pairs that this process's earlier Keepers hold only in
// memory. A change of settings makes a new Keeper, and must drop none.
func (k *Keeper) TakeOver(earlier ...*Keeper) {
	for _, from := range earlier {
		from.mu.Lock()
		carried := from.carried
		from.carried = nil
		from.mu.Unlock()
		for _, r := range carried {
			k.carry(r)
		}
	}
}
