package testsite

import (
	"fmt"
	"net/http"
	"strings"
)

// EndlessPDFPage draws a form that draws the next twenty times, eight deep. Reading
// it would take hours, and ever more memory.
const EndlessPDFPage = "/X Do"

var pdfEscapes = strings.NewReplacer(`\`, `\\`, "(", `\(`, ")", `\)`)

// PDFPage is the content of a page with one line of ASCII text.
func PDFPage(text string) string {
	return "BT /F 12 Tf 72 720 Td (" + pdfEscapes.Replace(text) + ") Tj ET"
}

// OnePagePDF is a PDF with one line of ASCII text.
func OnePagePDF(text string) []byte { return PDF(PDFPage(text)) }

// SlowPDF is a small file that a reader works on until a limit stops it.
func SlowPDF() []byte { return PDF(EndlessPDFPage) }

// ServePDF answers with a PDF file.
func ServePDF(file []byte) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/pdf")
		_, _ = w.Write(file)
	}
}

// PDF makes a file with one page for each content stream. It is "Tide tables", by "Harbour office".
func PDF(pages ...string) []byte {
	stream := func(dictionary, content string) string {
		return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", dictionary, len(content), content)
	}
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Title(Tide\\ntables)/Author(Harbour office)>>"}
	for range 8 {
		objects = append(objects, stream(fmt.Sprintf("/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X %d 0 R>>>>", len(objects)+2), strings.Repeat("/X Do ", 20)))
	}
	kids := ""
	for _, content := range pages {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects, fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents %d 0 R"+
			"/Resources<</XObject<</X 4 0 R>>/Font<</F <</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>", len(objects)+2), stream("", content))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Kids[%s]/Count %d>>", kids, len(pages))
	file := []byte("%PDF-1.4\n")
	table := ""
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "xref\n0 %[1]d\n0000000000 65535 f \n%[2]strailer\n<</Size %[1]d/Root 1 0 R/Info 3 0 R>>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, table, len(file))
}
