package bank

// Sum is some transactions or orders, counted and added up.
type Sum struct {
	Count  int64 `json:"count"`
	Amount int64 `json:"amount"`
}

// Add adds another sum to this one.
func (s *Sum) Add(other Sum) {
	s.Count += other.Count
	s.Amount += other.Amount
}
