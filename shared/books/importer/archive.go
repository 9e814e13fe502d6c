package importer

import (
	"archive/zip"
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"path"
	"slices"
	"strings"
)

// What an .xlsx may unzip to. MaxRows rows of thirty columns are about 30 MB.
const (
	maxUnzipped = 48 << 20
	maxParts    = 2000
	// maxSheetRows leaves room for titles, headings and totals.
	maxSheetRows = MaxRows + 1000
	// A larger sheet or table of texts is read from a temporary file.
	maxPartInMemory = 4 << 20
	// Styles and the like are parsed whole, into many times their size.
	maxParsedWhole = 8 << 20
	// Real sheets shrink ten to thirty times; only endless repetition shrinks more than this.
	maxRatio = 200
)

// unzipsTooLarge goes by the sizes that the archive states, which the zip reader holds it to.
func unzipsTooLarge(archive *zip.Reader) bool {
	var total, parsedWhole uint64
	for _, part := range archive.File {
		size := part.UncompressedSize64
		if size > maxUnzipped || size > 1<<20 && size/maxRatio > part.CompressedSize64 {
			return true
		}
		total += size
		if extension := path.Ext(strings.ToLower(part.Name)); !holdsCells(part) && (extension == ".xml" || extension == ".rels") {
			parsedWhole += size
		}
	}
	return len(archive.File) > maxParts || total > maxUnzipped || parsedWhole > maxParsedWhole
}

func holdsCells(part *zip.File) bool {
	name := strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/"))
	return name == "xl/sharedstrings.xml" || path.Dir(name) == "xl/worksheets" && path.Ext(name) == ".xml"
}

// hasTooManyRows counts rows without parsing them, so that a file far past the
// limit is refused at once.
func hasTooManyRows(part *zip.File) bool {
	content, err := part.Open()
	if err != nil {
		return false // reading will say that the file is damaged
	}
	defer content.Close()
	rows, hasValue := 0, false
	for tags := bufio.NewReader(content); rows <= maxSheetRows; {
		tag, err := tags.ReadSlice('>')
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return false
		}
		hasValue = hasValue || bytes.HasSuffix(tag, []byte("</v>")) || bytes.HasSuffix(tag, []byte("</is>"))
		if hasValue && bytes.HasSuffix(tag, []byte("</row>")) {
			rows, hasValue = rows+1, false
		}
	}
	return true
}

// isWellFormed checks the XML of the cells. excelize ends a sheet at broken XML
// without an error, which would import only the rows above it.
func isWellFormed(archive *zip.Reader) bool {
	return !slices.ContainsFunc(archive.File, func(part *zip.File) bool { return holdsCells(part) && checkXML(part) != nil })
}

func checkXML(part *zip.File) error {
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	for decoder := xml.NewDecoder(content); ; {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}
