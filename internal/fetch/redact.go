package fetch

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"html"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/drover/drover/internal/crawl"
)

// redacted stands in for a secret. It needs no escape in HTML, JSON, Markdown or a URL.
const redacted = "REDACTED"

// isSecret reports whether value is unlikely to stand in a page by chance. A
// value known to be sensitive is worth a greater risk of that.
func isSecret(value string, sensitive bool) bool {
	plainWord := !strings.ContainsFunc(value, func(r rune) bool { return !unicode.IsLetter(r) })
	return len(value) >= 8 || (len(value) >= 6 && !plainWord) || (len(value) >= 4 && sensitive)
}

// redactor holds the spellings of some secrets, longest first.
type redactor [][]byte

func newRedactor(secrets []string) redactor {
	var spellings []string
	for _, secret := range secrets {
		inJSON, _ := json.Marshal(secret) // a string always encodes
		inQuery := url.QueryEscape(secret)
		spellings = append(spellings,
			secret,
			inQuery,
			strings.ReplaceAll(inQuery, "+", "%20"),
			url.PathEscape(secret),
			html.EscapeString(secret),
			strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(secret),
			strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `"`, "&quot;", "'", "&#x27;").Replace(secret),
			string(inJSON[1:len(inJSON)-1]),
			strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(secret),
			strings.NewReplacer(`\`, `\\`, `"`, `\"`, "/", `\/`).Replace(secret),
			base64.RawStdEncoding.EncodeToString([]byte(secret)),
			url.QueryEscape(base64.RawStdEncoding.EncodeToString([]byte(secret))),
			base64.RawURLEncoding.EncodeToString([]byte(secret)),
		)
	}
	slices.SortFunc(spellings, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	var r redactor
	for _, spelling := range slices.Compact(spellings) {
		r = append(r, []byte(spelling))
	}
	return r
}

// redact never writes to data, and copies it only if it holds a secret.
func (r redactor) redact(data []byte) []byte {
	for _, spelling := range r {
		if bytes.Contains(data, spelling) {
			data = bytes.ReplaceAll(data, spelling, []byte(redacted))
		}
	}
	return data
}

// trimPartial drops the start of a secret from the end of data that was cut.
func (r redactor) trimPartial(data []byte) []byte {
	longest := 0
	for _, spelling := range r {
		for n := len(spelling); n > longest; n-- {
			if bytes.HasSuffix(data, spelling[:n]) {
				longest = n
			}
		}
	}
	return data[:len(data)-longest]
}

func (r redactor) redactHeader(header http.Header) {
	if len(r) == 0 {
		return
	}
	for _, values := range header {
		for i, value := range values {
			values[i] = string(r.redact([]byte(value)))
		}
	}
}

func (r redactor) redactError(err error) error {
	if coded, ok := errors.AsType[*crawl.Error](err); ok && len(r) > 0 {
		return &crawl.Error{Code: coded.Code, Message: string(r.redact([]byte(coded.Message)))}
	}
	return err
}
