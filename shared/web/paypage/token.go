package paypage

import "net/http"

// AddTokens mounts the short form of a pay link, which fits a Zalo template's button.
func (p *Pages) AddTokens() {
	p.route("GET /pay/{token}", func(w http.ResponseWriter, r *http.Request) error {
		code, ours := p.PayLinks.CodeOf(r.PathValue("token"))
		if !ours {
			return errBadLink
		}
		http.Redirect(w, r, p.PayLinks.Path(code), http.StatusFound)
		return nil
	})
}
