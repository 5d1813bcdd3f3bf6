package server

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/service"
)

var statusByCode = map[api.Code]int{
	api.CodeInvalidArgument: http.StatusBadRequest, api.CodeNotFound: http.StatusNotFound, api.CodeConflict: http.StatusConflict,
	api.CodeForbidden: http.StatusForbidden, api.CodeRateLimited: http.StatusTooManyRequests,
	api.CodeUnavailable: http.StatusServiceUnavailable, api.CodeInternal: http.StatusInternalServerError,
}

func writeError(w http.ResponseWriter, err error) {
	status, coded := classify(err)
	switch status {
	case http.StatusUnauthorized:
		w.Header().Set("WWW-Authenticate", "Bearer")
	case http.StatusTooManyRequests:
		w.Header().Set("Retry-After", "1")
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(api.Failure{Error: coded}) // a caller who has gone needs no error
}

// classify returns an error's HTTP status, and what the caller is told.
func classify(err error) (int, *api.Error) {
	if errors.Is(err, service.ErrUnauthorized) {
		return http.StatusUnauthorized, api.Errorf(api.CodeForbidden, "%v; the operator makes one with `drover token create NAME`", err)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return http.StatusRequestEntityTooLarge, api.Errorf(api.CodeInvalidArgument, "the request is larger than %d MiB; send less at once", maxRequestBytes>>20)
	}
	if coded, ok := errors.AsType[*api.Error](err); ok {
		return statusByCode[coded.Code], coded
	}
	return http.StatusBadRequest, api.Errorf(api.CodeInvalidArgument, "the request cannot be read: %v", err)
}
