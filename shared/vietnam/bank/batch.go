package bank

// Batch is what one webhook or one page of a list held. A part that cannot be
// read does not cost the others.
type Batch struct {
	Transfers  []Transfer
	Unreadable []Unreadable
}

// Unreadable is something that a gateway really sent and that may be money, but
// that cannot be booked. A person has to look at it.
type Unreadable struct {
	Transfer // its Raw, and whatever else could be read
	Cause    error
}

// Add files the outcome of reading one item.
func (b *Batch) Add(t Transfer, err error) {
	if err != nil {
		b.Unreadable = append(b.Unreadable, Unreadable{t, err})
		return
	}
	b.Transfers = append(b.Transfers, t)
}
