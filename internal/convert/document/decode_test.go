package document

import (
	"bytes"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestDecode(t *testing.T) {
	html := Type{HasMetaCharset: true}
	padding := "<!--" + strings.Repeat(" ", 5000) + "-->"
	for name, c := range map[string]struct{ contentType, body, suffix string }{
		"mark over header": {"text/html; charset=koi8-r", "\ufeffé", "é"},
		"UTF-16":           {"", "\xfe\xff\x00\xe9", "é"},
		"header over meta": {`text/html; charset="windows-1251"`, "<meta charset=utf-8>\xcf", "П"},
		"unknown header":   {"text/html; charset=none", "<meta charset=cp1251>\xcf", "П"},
		"late meta":        {"", padding + "<META CONTENT='text/html; CHARSET=Shift_JIS' HTTP-EQUIV=Content-Type>\x93\xfa", "日"},
		"meta in comment":  {"", "<!-- <meta charset=koi8-r> -->é", "é"},
		"meta says UTF-16": {"", "<meta charset=utf-16>é", "é"},
		"seven bits":       {"", "<meta charset=iso-2022-jp>\x1b$BF|\x1b(B", "日"},
		"XML":              {"", "<?xml version='1.0' encoding='windows-1251'?>\xcf", "П"},
		"late UTF-8":       {"", padding + "é", "é"},
		"late legacy":      {"", padding + "caf\xe9", "café"},
		"cut character":    {"", "日\xe6\x9c", "日"},
		"stray byte":       {"", "é\xff.", "é\ufffd."},
	} {
		got := string(html.Decode([]byte(c.body), c.contentType))
		if !strings.HasSuffix(got, c.suffix) || strings.HasPrefix(got, "\ufeff") {
			t.Errorf("%s: got %q", name, got[max(0, len(got)-40):])
		}
	}
}

func TestDecodeLeavesUTF8InPlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body := []byte("x" + rapid.String().Draw(t, "text"))
		if got := new(Type).Decode(body, ""); !bytes.Equal(got, body) || &got[0] != &body[0] {
			t.Fatalf("got %q", got)
		}
	})
}
