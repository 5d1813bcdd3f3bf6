package pdf

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// build makes a PDF with one page for each content stream. The form /X draws
// the next form twenty times, eight deep, which would take hours.
func build(streams ...string) []byte {
	stream := func(dictionary, content string) string {
		return fmt.Sprintf("<<%s/Length %d>>\nstream\n%s\nendstream", dictionary, len(content), content)
	}
	objects := []string{"<</Type/Catalog/Pages 2 0 R>>", "", "<</Title(Tide\\ntables)/Author(Harbour office)>>"}
	for range 8 {
		objects = append(objects, stream(fmt.Sprintf("/Subtype/Form/BBox[0 0 9 9]/Resources<</XObject<</X %d 0 R>>>>", len(objects)+2), strings.Repeat("/X Do ", 20)))
	}
	kids := ""
	for _, content := range streams {
		kids += fmt.Sprintf("%d 0 R ", len(objects)+1)
		objects = append(objects, fmt.Sprintf("<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents %d 0 R"+
			"/Resources<</XObject<</X 4 0 R>>/Font<</F <</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>>", len(objects)+2), stream("", content))
	}
	objects[1] = fmt.Sprintf("<</Type/Pages/Kids[%s]/Count %d>>", kids, len(streams))
	file, table := []byte("%PDF-1.4\n"), ""
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file = fmt.Appendf(file, "%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Appendf(file, "xref\n0 %[1]d\n0000000000 65535 f \n%[2]strailer\n<</Size %[1]d/Root 1 0 R/Info 3 0 R>>\nstartxref\n%[3]d\n%%%%EOF\n", len(objects)+1, table, len(file))
}

func words(text string) string { return "BT /F 12 Tf 72 720 Td (" + text + ") Tj ET" }

// The cases share a Reader, since compiling PDFium takes seconds.
func TestReader(t *testing.T) {
	reader := NewReader(t.TempDir())
	defer reader.Close()
	// between changes the Reader once the last document has let go of it.
	between := func(change func()) {
		reader.turn <- struct{}{}
		change()
		<-reader.turn
	}
	expect := func(body []byte, text string, truncated bool) {
		t.Helper()
		got, err := reader.Text(t.Context(), body)
		if err != nil || string(got.Text) != text || got.Truncated != truncated || got.Title != "Tide tables" || got.Author != "Harbour office" {
			t.Fatalf("got %+v (%q), %v; want %q", got, got.Text, err, text)
		}
	}
	refuse := func(ctx context.Context, body []byte, want error) {
		t.Helper()
		if _, err := reader.Text(ctx, body); !errors.Is(err, want) {
			t.Fatalf("got %v; want %v", err, want)
		}
	}
	three := build(words("March"), "", words("April"))
	expect(three, "March\n\nApril\n", false)
	expect(build(""), "", false)
	refuse(t.Context(), []byte("%PDF-1.4 and no more"), ErrDamaged)
	refuse(t.Context(), nil, ErrDamaged)

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	refuse(ctx, build("/X Do"), context.DeadlineExceeded)

	between(func() { reader.maxTime = 2 * time.Second })
	expect(build(words("March"), "/X Do", words("April")), "March\n", true)

	between(func() { reader.maxTime, reader.maxPages, reader.idleTime = MaxTime, 1, time.Millisecond })
	expect(three, "March\n", true)
	for running := true; running; time.Sleep(time.Millisecond) {
		between(func() { running = reader.engine != nil })
	}
	expect(three, "March\n", true)

	reader.Close()
	refuse(t.Context(), three, ErrClosed)
}

func BenchmarkText(b *testing.B) {
	reader := NewReader(b.TempDir())
	defer reader.Close()
	page := "BT /F 9 Tf 12 TL 72 760 Td " + strings.Repeat("(High water comes about fifty minutes later on each day of the month.) ' ", 50) + "ET"
	for _, pages := range []int{1, 100} {
		body := build(slices.Repeat([]string{page}, pages)...)
		if _, err := reader.Text(b.Context(), body); err != nil {
			b.Fatal(err)
		}
		b.Run(fmt.Sprint(pages, "pages"), func(b *testing.B) {
			for b.Loop() {
				_, _ = reader.Text(b.Context(), body)
			}
		})
	}
}
