package sandbox

import (
	_ "embed"
	"html/template"
	"net/http"
	"slices"

	"github.com/tingting/tingting/infra/standin"
	"github.com/tingting/tingting/shared/base/i18n"
	"github.com/tingting/tingting/shared/base/plain"
	"github.com/tingting/tingting/shared/web/page"
)

//go:embed received.html
var receivedSource string

var receivedPage = template.Must(template.New("received").
	Funcs(template.FuncMap{"values": valuesOf, "asset": page.Assets.URL, "cut": plain.Cut}).Parse(receivedSource))

// received is what the stand-ins hold.
type received struct {
	i18n.Language
	OwnerChat string
	Zalo      []standin.ZaloTemplateMessage
	Tabs      []receivedTab
	Telegram  []standin.TelegramMessage
	ZaloBot   []standin.ZaloBotMessage
	Mail      []standin.MailMessage
	Events    []standin.ShopEvent
}

type receivedTab struct {
	Spreadsheet, Title string
	Rows               [][]string
}

func (s *sandbox) showReceived(w http.ResponseWriter, _ *http.Request) {
	view := received{
		Language: i18n.Language(s.app.Settings.Language), OwnerChat: ownerChat,
		Zalo: newest(s.business.Sent()), Telegram: newest(s.Telegram.Messages()), Events: newest(s.Shop.Events()),
		ZaloBot: newest(s.zaloBot.Messages()), Mail: newest(s.mail.Messages()),
	}
	for _, id := range s.sheets.IDs() {
		s.sheets.Edit(id, func(file *standin.Spreadsheet) {
			for _, tab := range file.Tabs {
				view.Tabs = append(view.Tabs, receivedTab{id, tab.Title, tab.Text()})
			}
		})
	}
	w.Header().Set("Cache-Control", "no-store")
	if err := receivedPage.Execute(w, view); err != nil {
		s.app.Log.Warn("the sandbox's page was cut short", "error", err)
	}
}

// newest returns the last twenty, last first.
func newest[T any](all []T) []T {
	slices.Reverse(all)
	return all[:min(len(all), 20)]
}
