package ledger

// PayPath is the path of an order's pay page, or "" if there is no key to sign it.
func (l *Ledger) PayPath(code string) string {
	if l.options.PayLinks.IsZero() {
		return ""
	}
	return "/pay/" + code + "/" + l.options.PayLinks.Sign(code)
}

// SignedPayLink reports, without the database, whether we made this pay link.
func (l *Ledger) SignedPayLink(code, signature string) bool {
	return l.options.PayLinks.Verify(code, signature)
}

func (l *Ledger) payURL(code string) string {
	if path := l.PayPath(code); path != "" && l.options.PublicURL != "" {
		return l.options.PublicURL + path
	}
	return ""
}
