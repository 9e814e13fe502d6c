package memo

// Candidates returns the codes of Mentions.
func Candidates(text string) []string {
	found := list{limit: maxMentions}
	for _, m := range Mentions(text) {
		found.add(m.Code)
	}
	return found.codes
}
