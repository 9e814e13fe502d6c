package standin

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
)

// Sheets plays Google's sign-in and the Sheets API. As at Google, an append
// that comes twice adds its rows twice.
type Sheets struct {
	Mishaps // of all but the sign-in
	lostReplies
	token string

	mu          sync.Mutex
	files       map[string]*Spreadsheet
	beforeWrite func(*Spreadsheet)
	anyID       bool
}

// Spreadsheet is one file. Touch it only inside Edit.
type Spreadsheet struct {
	Shared bool // with SheetsAccount
	Tabs   []*SheetTab
	lastID int64
}

// SheetTab is one tab. A cell is JSON, or nil if it is empty.
type SheetTab struct {
	ID        int64
	Title     string
	Columns   int
	Protected bool
	Rows      [][]json.RawMessage
}

// AddSheets starts Google's hosts, and adds them and a key to Settings.
func (w *World) AddSheets() *Sheets {
	s := &Sheets{token: "ya29." + rand.Text(), files: map[string]*Spreadsheet{}}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /token", s.signIn)
	routes.HandleFunc("/v4/spreadsheets/{call...}", s.serve)
	address := w.serve(routes)
	w.Settings["TINGTING_GOOGLE_KEY"] = googleKeyFile()
	w.Settings["TINGTING_GOOGLE_TOKEN_URL"], w.Settings["TINGTING_SHEETS_URL"] = address, address
	return s
}

// Create makes a shared spreadsheet with empty tabs.
func (s *Sheets) Create(id string, titles ...string) {
	file := &Spreadsheet{Shared: true}
	for _, title := range titles {
		file.addTab(title)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.files[id] = file
}

// CreateAny makes every other id an empty, shared spreadsheet.
func (s *Sheets) CreateAny() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.anyID = true
}

// IDs lists the spreadsheets.
func (s *Sheets) IDs() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.files))
}

// Edit changes a spreadsheet as its owner would.
func (s *Sheets) Edit(id string, change func(*Spreadsheet)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(s.files[id])
}

// EditBeforeNextWrite makes the owner's change fall between a caller's read and its write.
func (s *Sheets) EditBeforeNextWrite(change func(*Spreadsheet)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.beforeWrite = change
}

// Rows returns a tab's cells as text, or nil if there is no such tab.
func (s *Sheets) Rows(id, title string) (rows [][]string) {
	s.Edit(id, func(file *Spreadsheet) {
		if tab := file.Tab(title); tab != nil {
			rows = tab.Text()
		}
	})
	return rows
}

// Text returns the tab's cells as text.
func (t *SheetTab) Text() [][]string {
	rows := make([][]string, len(t.Rows))
	for i, row := range t.Rows {
		for _, cell := range row {
			rows[i] = append(rows[i], jsonText(cell))
		}
	}
	return rows
}

// Tab returns the tab with this title, or nil.
func (f *Spreadsheet) Tab(title string) *SheetTab {
	i := slices.IndexFunc(f.Tabs, func(t *SheetTab) bool { return strings.EqualFold(t.Title, title) })
	if i < 0 {
		return nil
	}
	return f.Tabs[i]
}

func (f *Spreadsheet) addTab(title string) *SheetTab {
	tab := &SheetTab{ID: f.lastID, Title: title, Columns: 26}
	f.Tabs, f.lastID = append(f.Tabs, tab), f.lastID+1
	return tab
}

type googleError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func badSheetRequest(message string) *googleError {
	return &googleError{http.StatusBadRequest, message}
}

func (e *googleError) write(w http.ResponseWriter) {
	w.WriteHeader(e.Code)
	_ = json.NewEncoder(w).Encode(map[string]*googleError{"error": e})
}

func (s *Sheets) serve(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	body, err := io.ReadAll(r.Body)
	if err != nil || s.strike(w, r, func(m Mishap) { (&googleError{m.Status, m.Body}).write(w) }) {
		return
	}
	answer, refusal := s.answer(r, body)
	if refusal != nil {
		refusal.write(w)
		return
	}
	if r.Method == http.MethodPost {
		s.maybeLose()
	}
	_ = json.NewEncoder(w).Encode(answer)
}

func (s *Sheets) answer(r *http.Request, body []byte) (any, *googleError) {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := r.PathValue("call")
	id := path[:strings.IndexAny(path+"/", "/:")]
	if s.files[id] == nil && s.anyID {
		s.files[id] = &Spreadsheet{Shared: true}
	}
	file := s.files[id]
	switch {
	case r.Header.Get("Authorization") != "Bearer "+s.token:
		return nil, &googleError{http.StatusUnauthorized, "Request had invalid authentication credentials."}
	case file == nil:
		return nil, &googleError{http.StatusNotFound, "Requested entity was not found."}
	case !file.Shared:
		return nil, &googleError{http.StatusForbidden, "The caller does not have permission"}
	}
	if r.Method == http.MethodPost && s.beforeWrite != nil {
		s.beforeWrite(file)
		s.beforeWrite = nil
	}

	call := r.Method + " " + path[len(id):]
	switch call {
	case "GET ":
		return file.describe(), nil
	case "GET /values:batchGet":
		return file.read(r.URL.Query()["ranges"])
	case "POST /values:batchUpdate":
		return file.update(body)
	case "POST :batchUpdate":
		return file.reshape(body)
	}
	return nil, &googleError{http.StatusNotFound, "The stand-in has no such call."}
}
