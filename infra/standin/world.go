package standin

import (
	"crypto/rand"
	"encoding/base64"
	"net/http"
	"net/http/httptest"

	"github.com/tingting/tingting/shared/base/seal"
	"github.com/tingting/tingting/shared/config"
)

// TeamChat is the Telegram group of a World's shop.
const TeamChat = "-1001000000001"

// World is every outside service on loopback, and a shop that is set up for them.
type World struct {
	Zalo     *Zalo
	Telegram *Telegram
	Shop     *Shop
	SePay    *SePay
	Casso    *Casso
	PayOS    *PayOS
	// Settings has fresh keys and all but the database, the addresses to listen on and the data folder.
	Settings config.Values

	closers []func()
}

// NewWorld starts the stand-ins.
func NewWorld() *World {
	const appID = "1000000000000000001"
	appSecret, botToken := rand.Text(), "7000000001:"+rand.Text()+"standin00"
	forwardSecret := "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text()))
	w := &World{
		Zalo:     NewZalo(appID, appSecret),
		Telegram: NewTelegram(botToken, TeamChat),
		Shop:     NewShop(forwardSecret),
		SePay:    &SePay{APIKey: rand.Text(), APIToken: rand.Text()},
		Casso:    &Casso{SecureToken: rand.Text(), HMACSecret: rand.Text(), APIKey: rand.Text()},
		PayOS:    &PayOS{ChecksumKey: rand.Text()},
	}
	zalo := w.serve(w.Zalo)
	w.Settings = config.Values{
		"TINGTING_ENCRYPTION_KEY":     seal.NewKey().Base64(),
		"TINGTING_API_KEY":            rand.Text(),
		"TINGTING_ZALO_READ_KEY":      rand.Text(),
		"TINGTING_ADMIN_PASSWORD":     rand.Text(),
		"TINGTING_BANK":               "MBBank",
		"TINGTING_BANK_ACCOUNT":       ShopAccount,
		"TINGTING_SEPAY_API_KEY":      w.SePay.APIKey,
		"TINGTING_SEPAY_API_TOKEN":    w.SePay.APIToken,
		"TINGTING_SEPAY_URL":          w.serve(w.SePay),
		"TINGTING_CASSO_SECURE_TOKEN": w.Casso.SecureToken,
		"TINGTING_CASSO_HMAC_SECRET":  w.Casso.HMACSecret,
		"TINGTING_CASSO_API_KEY":      w.Casso.APIKey,
		"TINGTING_CASSO_URL":          w.serve(w.Casso),
		"TINGTING_PAYOS_CHECKSUM_KEY": w.PayOS.ChecksumKey,
		"TINGTING_TELEGRAM_BOT_TOKEN": botToken,
		"TINGTING_TELEGRAM_CHAT_ID":   TeamChat,
		"TINGTING_TELEGRAM_URL":       w.serve(w.Telegram),
		"TINGTING_FORWARD_URL":        w.serve(w.Shop) + "/events",
		"TINGTING_FORWARD_SECRET":     forwardSecret,
		"TINGTING_ZALO_APP_ID":        appID,
		"TINGTING_ZALO_APP_SECRET":    appSecret,
		"TINGTING_ZALO_OAUTH_URL":     zalo,
		"TINGTING_ZALO_API_URL":       zalo,
	}
	return w
}

func (w *World) serve(service http.Handler) string {
	server := httptest.NewServer(service)
	w.closers = append(w.closers, server.CloseClientConnections, server.Close)
	return server.URL
}

// Close stops the stand-ins.
func (w *World) Close() {
	w.Telegram.Recover()
	w.Shop.Recover()
	for _, stop := range w.closers {
		stop()
	}
}
