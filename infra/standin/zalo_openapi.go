package standin

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"unicode/utf8"
)

// ZaloMessage is a consultation message that an OA sent to a user.
type ZaloMessage struct{ OA, UserID, Text string }

// Messages returns the messages that Zalo accepted, oldest first.
func (z *Zalo) Messages() []ZaloMessage {
	z.mu.Lock()
	defer z.mu.Unlock()
	return slices.Clone(z.messages)
}

type zaloEnvelope struct {
	Error   int               `json:"error"`
	Message string            `json:"message"`
	Data    map[string]string `json:"data,omitempty"`
}

func (z *Zalo) getOA(w http.ResponseWriter, r *http.Request) {
	z.mu.Lock()
	defer z.mu.Unlock()
	z.counts.Probes++
	if a := z.caller(w, r); a != nil {
		zaloReply(w, zaloEnvelope{Message: "Success", Data: map[string]string{"oa_id": a.id, "name": a.name}})
	}
}

func (z *Zalo) sendMessage(w http.ResponseWriter, r *http.Request) {
	var body struct {
		Recipient struct {
			UserID string `json:"user_id"`
		} `json:"recipient"`
		Message struct {
			Text string `json:"text"`
		} `json:"message"`
	}
	err := json.NewDecoder(r.Body).Decode(&body)
	z.mu.Lock()
	defer z.mu.Unlock()
	a := z.caller(w, r)
	if a == nil {
		return
	}
	user, text := body.Recipient.UserID, body.Message.Text
	if err != nil || user == "" || text == "" || utf8.RuneCountInString(text) > 2000 {
		zaloReply(w, zaloEnvelope{Error: -201, Message: "Parameters are invalid"})
		return
	}
	z.messages = append(z.messages, ZaloMessage{OA: a.id, UserID: user, Text: text})
	zaloReply(w, zaloEnvelope{Message: "Success", Data: map[string]string{
		"message_id": "m" + strconv.Itoa(len(z.messages)),
		"user_id":    user,
		"sent_time":  strconv.FormatInt(z.now().UnixMilli(), 10),
	}})
}

// caller returns the OA whose live access token the request carries, or answers
// with Zalo's error and returns nil.
func (z *Zalo) caller(w http.ResponseWriter, r *http.Request) *zaloAccount {
	a := z.holder(r)
	if a == nil {
		zaloReply(w, zaloEnvelope{Error: -216, Message: "Access token is invalid"})
		return nil
	}
	if !z.proven(r) {
		zaloReply(w, zaloEnvelope{Error: -242, Message: "Invalid appsecret_proof"})
		return nil
	}
	return a
}

// holder returns the OA whose live access token the request carries, or nil.
func (z *Zalo) holder(r *http.Request) *zaloAccount {
	for _, a := range z.accounts {
		if a.pair.Access == r.Header.Get("access_token") && z.now().Before(a.expires) {
			return a
		}
	}
	return nil
}

func (z *Zalo) proven(r *http.Request) bool {
	mac := hmac.New(sha256.New, []byte(z.appSecret))
	mac.Write([]byte(r.Header.Get("access_token")))
	return !z.app.RequireProof || r.Header.Get("appsecret_proof") == hex.EncodeToString(mac.Sum(nil))
}
