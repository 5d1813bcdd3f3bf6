// Package crawl is Drover's vocabulary: what a crawl is asked to do, how far
// it has come, and what it stored. It does no I/O.
package crawl

import (
	"errors"
	"fmt"
	"slices"
)

// Code classifies an Error for programs.
type Code string

// Codes of a refused or failed call.
const (
	InvalidArgument Code = "INVALID_ARGUMENT"
	NotFound        Code = "NOT_FOUND"
	Conflict        Code = "CONFLICT"
	Forbidden       Code = "FORBIDDEN"
	RateLimited     Code = "RATE_LIMITED"
	Unavailable     Code = "UNAVAILABLE"
	Internal        Code = "INTERNAL"
)

// Codes of a failed page or crawl, beside RateLimited.
const (
	HTTPError         Code = "HTTP_ERROR"
	Timeout           Code = "TIMEOUT"
	Network           Code = "NETWORK"
	TLS               Code = "TLS"
	RedirectLoop      Code = "REDIRECT_LOOP"
	Unreadable        Code = "UNREADABLE"
	BlockedAddress    Code = "BLOCKED_ADDRESS"
	RobotsDisallowed  Code = "ROBOTS_DISALLOWED"
	RobotsUnreachable Code = "ROBOTS_UNREACHABLE"
)

// Codes of a Problem, beside those of failed pages.
const (
	SitemapFailed Code = "SITEMAP_FAILED"
	Truncated     Code = "TRUNCATED"
	TooManyLinks  Code = "TOO_MANY_LINKS"
	URLTooLong    Code = "URL_TOO_LONG"
	TrapSkipped   Code = "TRAP_SKIPPED"
	// LimitReached is a map's alone. A crawl says stoppedBy.
	LimitReached Code = "LIMIT_REACHED"
)

// IsFailure reports whether a Problem with this code counts failed pages.
func (c Code) IsFailure() bool {
	return !slices.Contains([]Code{SitemapFailed, Truncated, TooManyLinks, URLTooLong, TrapSkipped}, c)
}

// Error is a failure fit to show to a caller. Its message names the cause and
// the next step, and holds no secret.
type Error struct {
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return string(e.Code) + ": " + e.Message }

// Errorf builds an Error.
func Errorf(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

// CodeOf returns the code of the Error in err's chain, or "" if there is none.
func CodeOf(err error) Code {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded.Code
	}
	return ""
}
