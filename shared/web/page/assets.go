package page

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"sync"
	"time"
)

// Assets are those of every page. Their path is under /pay/, which stays open to
// customers when the console is off or fenced in.
var Assets = NewBundle("/pay/assets/", common)

// Bundle serves a folder named assets. All its styles are one file, all.css, and
// all its scripts are all.js, because on Lambda each file costs an invocation.
type Bundle struct {
	prefix string
	files  func() map[string]asset
}

type asset struct {
	content []byte
	version string
}

// NewBundle serves the assets of folder below the path prefix.
func NewBundle(prefix string, folder fs.FS) *Bundle {
	return &Bundle{prefix, sync.OnceValue(func() map[string]asset {
		files := map[string]asset{}
		for _, file := range glob(folder, "assets/*") {
			name := path.Base(file)
			if kind := path.Ext(name); kind == ".css" || kind == ".js" {
				name = "all" + kind
			}
			content := slices.Concat(files[name].content, readEmbedded(folder, file))
			files[name] = asset{content, fmt.Sprintf("%.6x", sha256.Sum256(content))}
		}
		return files
	})}
}

// Pattern is the route that the Bundle answers.
func (b *Bundle) Pattern() string { return "GET " + b.prefix + "{name}" }

// URL changes with the file, which may therefore be cached for ever.
func (b *Bundle) URL(name string) (string, error) {
	file, ok := b.files()[name]
	if !ok {
		return "", fmt.Errorf("there is no asset %q", name)
	}
	return b.prefix + name + "?v=" + file.version, nil
}

func (b *Bundle) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	file, ok := b.files()[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	// During a deployment, an old instance may be asked for the new version.
	if r.URL.Query().Get("v") == file.version {
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(file.content))
}

func readEmbedded(folder fs.FS, file string) []byte {
	content, err := fs.ReadFile(folder, file)
	if err != nil {
		panic(err) // the file is part of the program
	}
	return content
}
