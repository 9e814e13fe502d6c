package grid

import (
	"archive/zip"
	"bytes"
	"cmp"
	"encoding/xml"
	"io"
	"path"
	"slices"
	"strings"
)

// What an .xlsx may unzip to. MaxRows rows of sixty columns are about 40 MB.
const (
	maxUnzipped = 48 << 20
	maxParts    = 2000
	// Styles and the like are parsed whole, into several times their size.
	maxParsedWhole = 8 << 20
	// Real sheets shrink ten to thirty times; only endless repetition shrinks more than this.
	maxRatio = 200
)

// archive holds an .xlsx's parts by their names in lower case.
//
// We walk it ourselves because excelize's reader takes a cell that it cannot
// parse for a blank one, ends a sheet at broken XML without an error, and
// gives merged cells only from a sheet that is whole in memory.
type archive map[string]*zip.File

func openXLSX(data []byte) (*Book, error) {
	parts, err := unzip(data)
	if err != nil {
		return nil, err
	}
	root, err := parts.linksOf("")
	if err != nil {
		return nil, err
	}
	var workbook struct {
		Properties struct {
			Date1904 string `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			Link  string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	name := root.target("officeDocument")
	if err := parts.parse(name, &workbook); err != nil {
		return nil, err
	}
	linked, err := parts.linksOf(name)
	if err != nil {
		return nil, err
	}
	book := &Book{Date1904: workbook.Properties.Date1904 == "1" || workbook.Properties.Date1904 == "true"}
	if book.formats, err = parts.readFormats(cmp.Or(linked.target("styles"), "xl/styles.xml"), book.Date1904); err != nil {
		return nil, err
	}
	texts, err := parts.readTexts(cmp.Or(linked.target("sharedStrings"), "xl/sharedstrings.xml"))
	if err != nil {
		return nil, err
	}
	for _, sheet := range workbook.Sheets {
		i := slices.IndexFunc(linked, func(l link) bool { return l.ID == sheet.Link })
		switch {
		case i < 0 || len(book.Tabs) == maxParts:
			return nil, ErrDamaged
		case (sheet.State == "" || sheet.State == "visible") && path.Base(linked[i].Type) == "worksheet":
			book.Tabs = append(book.Tabs, Tab{cellText(sheet.Name), func(limit int) ([]Row, error) { return parts.readSheet(linked[i].Target, texts, limit) }})
		}
	}
	if len(book.Tabs) == 0 {
		return nil, ErrDamaged
	}
	return book, nil
}

// unzip goes by the sizes that the archive states, which the zip reader holds it to.
func unzip(data []byte) (archive, error) {
	zipped, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, ErrDamaged
	}
	parts, total := archive{}, uint64(0)
	for _, part := range zipped.File {
		size := part.UncompressedSize64
		if total += size; size > maxUnzipped || total > maxUnzipped || size > 1<<20 && size/maxRatio > part.CompressedSize64 || len(parts) == maxParts {
			return nil, ErrTooManyCells
		}
		parts[partName(part.Name)] = part
	}
	return parts, nil
}

func partName(name string) string {
	return strings.TrimPrefix(path.Clean("/"+strings.ToLower(strings.ReplaceAll(name, `\`, "/"))), "/")
}

func (a archive) open(name string) (io.ReadCloser, error) {
	if a[name] == nil {
		return nil, ErrDamaged
	}
	content, err := a[name].Open()
	if err != nil {
		return nil, ErrDamaged
	}
	return content, nil
}

// parse decodes a small part whole.
func (a archive) parse(name string, into any) error {
	content, err := a.open(name)
	if err != nil {
		return err
	}
	defer content.Close()
	if a[name].UncompressedSize64 > maxParsedWhole {
		return ErrTooManyCells
	}
	if xml.NewDecoder(content).Decode(into) != nil {
		return ErrDamaged
	}
	return nil
}

// A link is how one part names another. Parts may lie in any folder.
type link struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:"Type,attr"`
	Target string `xml:"Target,attr"`
}

type links []link

// linksOf returns the links of a part, or for "" those of the archive. Their targets are names of parts.
func (a archive) linksOf(name string) (links, error) {
	folder, file := path.Split(name)
	var list struct {
		Links links `xml:"Relationship"`
	}
	err := a.parse(folder+"_rels/"+file+".rels", &list)
	for i, l := range list.Links {
		if !strings.HasPrefix(l.Target, "/") {
			l.Target = folder + l.Target
		}
		list.Links[i].Target = partName(l.Target)
	}
	return list.Links, err
}

func (all links) target(kind string) string {
	for _, l := range all {
		if path.Base(l.Type) == kind {
			return l.Target
		}
	}
	return ""
}
