package standin

import (
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// ZaloBusiness plays business.openapi.zalo.me, with the tokens of a Zalo. As at
// Zalo, a message that comes twice is sent twice.
type ZaloBusiness struct {
	Mishaps // of sends alone
	lostReplies
	zalo *Zalo

	// Guarded by zalo.mu.
	templates map[string][]ZaloParameter
	unlisted  bool
	anyID     bool
	sent      []ZaloTemplateMessage
}

// ZaloParameter is a required parameter of a template.
type ZaloParameter struct {
	Name      string `json:"name"`
	Type      string `json:"type"`
	MaxLength int    `json:"maxLength"`
}

// ZaloTemplateMessage is a message that Zalo took, with its values as text.
type ZaloTemplateMessage struct {
	OA, Phone, Template, TrackingID string
	Data                            map[string]string
}

// ZaloError is the Mishap of a send that Zalo refuses with this code.
func ZaloError(code int) Mishap {
	return Mishap{Status: http.StatusOK, Body: `{"error":` + strconv.Itoa(code) + `,"message":"Refused by the stand-in"}`}
}

// AddZaloBusiness starts the host of ZBS templates, and adds it to Settings.
func (w *World) AddZaloBusiness() *ZaloBusiness {
	b := &ZaloBusiness{zalo: w.Zalo, templates: map[string][]ZaloParameter{}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /message/template", b.send)
	routes.HandleFunc("GET /template/info/v2", b.describe)
	w.Settings["TINGTING_ZALO_BUSINESS_URL"] = w.serve(routes)
	return b
}

// AddTemplate approves a template.
func (b *ZaloBusiness) AddTemplate(id string, parameters ...ZaloParameter) {
	b.zalo.mu.Lock()
	defer b.zalo.mu.Unlock()
	b.templates[id] = parameters
}

// ApproveAny makes every other id a template that takes any values.
func (b *ZaloBusiness) ApproveAny() {
	b.zalo.mu.Lock()
	defer b.zalo.mu.Unlock()
	b.anyID = true
}

// HideTemplates takes away the app's permission to read templates. It may still send them.
func (b *ZaloBusiness) HideTemplates() {
	b.zalo.mu.Lock()
	defer b.zalo.mu.Unlock()
	b.unlisted = true
}

// Sent returns the messages that Zalo took, oldest first.
func (b *ZaloBusiness) Sent() []ZaloTemplateMessage {
	b.zalo.mu.Lock()
	defer b.zalo.mu.Unlock()
	return slices.Clone(b.sent)
}

func (b *ZaloBusiness) describe(w http.ResponseWriter, r *http.Request) {
	b.zalo.mu.Lock()
	defer b.zalo.mu.Unlock()
	type listed struct {
		ZaloParameter
		Required bool `json:"require"`
	}
	parameters, known := b.templates[r.FormValue("template_id")]
	switch {
	case b.zalo.holder(r) == nil:
		zaloReply(w, zaloEnvelope{Error: -124, Message: "Access token is invalid"})
	case b.unlisted:
		zaloReply(w, zaloEnvelope{Error: -138, Message: "App does not have permission to access this feature"})
	case !known && !b.anyID:
		zaloReply(w, zaloEnvelope{Error: -109, Message: "Invalid template id"})
	default:
		list := []listed{}
		for _, p := range parameters {
			list = append(list, listed{p, true})
		}
		zaloReply(w, map[string]any{"error": 0, "message": "Success", "data": map[string]any{"status": "ENABLE", "listParams": list}})
	}
}

var (
	zaloPhone    = regexp.MustCompile(`^\+?84\d{9,10}$`)
	zaloTracking = regexp.MustCompile(`^[A-Za-z0-9]{1,48}$`)
	zaloDigits   = regexp.MustCompile(`^\d+$`)
)

func (b *ZaloBusiness) send(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || b.strike(w, r, func(m Mishap) { http.Error(w, m.Body, m.Status) }) {
		return
	}
	answer := b.take(r, body)
	if answer.Error == 0 {
		b.maybeLose()
	}
	zaloReply(w, answer)
}

func (b *ZaloBusiness) take(r *http.Request, body []byte) zaloEnvelope {
	var m struct {
		Phone    string                     `json:"phone"`
		Template string                     `json:"template_id"`
		Data     map[string]json.RawMessage `json:"template_data"`
		Tracking string                     `json:"tracking_id"`
	}
	err := json.Unmarshal(body, &m)
	b.zalo.mu.Lock()
	defer b.zalo.mu.Unlock()
	account := b.zalo.holder(r)
	parameters, known := b.templates[m.Template]
	switch {
	case account == nil:
		return zaloEnvelope{Error: -124, Message: "Access token is invalid"}
	case !b.zalo.proven(r):
		return zaloEnvelope{Error: -1241, Message: "Invalid appsecret_proof"}
	case err != nil || !zaloTracking.MatchString(m.Tracking):
		return zaloEnvelope{Error: -122, Message: "Body format is invalid"}
	case !zaloPhone.MatchString(m.Phone):
		return zaloEnvelope{Error: -108, Message: "Phone number is invalid"}
	case !known && !b.anyID:
		return zaloEnvelope{Error: -109, Message: "Invalid template id"}
	}

	values := map[string]string{}
	for name, value := range m.Data {
		values[name] = jsonText(value)
	}
	for _, p := range parameters {
		switch value := values[p.Name]; {
		case strings.TrimSpace(value) == "":
			return zaloEnvelope{Error: -1122, Message: "template_data is missing a parameter " + p.Name}
		case utf8.RuneCountInString(value) > p.MaxLength:
			return zaloEnvelope{Error: -1121, Message: p.Name + " data breaks max length"}
		case p.Type == "NUMBER" && !zaloDigits.MatchString(value):
			return zaloEnvelope{Error: -1124, Message: p.Name + " has invalid format"}
		}
	}
	b.sent = append(b.sent, ZaloTemplateMessage{account.id, m.Phone, m.Template, m.Tracking, values})
	return zaloEnvelope{Message: "Success", Data: map[string]string{
		"msg_id": "zbs" + strconv.Itoa(len(b.sent)), "sent_time": strconv.FormatInt(time.Now().UnixMilli(), 10),
	}}
}

// jsonText is a string's content, or any other value as it is written.
func jsonText(value json.RawMessage) string {
	var text string
	if len(value) > 0 && json.Unmarshal(value, &text) != nil {
		return string(value)
	}
	return text
}
