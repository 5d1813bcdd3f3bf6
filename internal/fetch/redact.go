package fetch

import (
	"errors"
	"net/http"

	"github.com/drover/drover/api"

	"github.com/drover/drover/internal/fetch/redact"
)

// redactor hides the proxy's secrets. The zero redactor has none.
type redactor struct{ set *redact.Set }

func (r redactor) redact(data []byte) []byte { return r.set.Redact(data) }

func (r redactor) trimPartial(data []byte) []byte { return r.set.TrimPartial(data) }

func (r redactor) redactHeader(header http.Header) {
	if r.set == nil {
		return
	}
	for _, values := range header {
		for i, value := range values {
			values[i] = r.set.RedactString(value)
		}
	}
}

func (r redactor) redactError(err error) error {
	if coded, ok := errors.AsType[*api.Error](err); ok && r.set != nil {
		if message := r.set.RedactString(coded.Message); message != coded.Message {
			return &api.Error{Code: coded.Code, Message: message}
		}
		return coded
	}
	return err
}
