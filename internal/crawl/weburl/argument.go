package weburl

import (
	"errors"
	"fmt"
	"net/netip"
	"strings"
)

// ErrCredentials refuses a typed URL that holds a name or password.
var ErrCredentials = errors.New("the URL contains a name or password; remove it and send an Authorization header instead")

// ErrLongHost says why a URL that HasLongHost cannot be fetched.
var ErrLongHost = errors.New("the host's name is longer than the 253 bytes that DNS allows")

// HasLongHost reports whether u's host is one that the URL standard admits, and no network does.
func (u URL) HasLongHost() bool { return len(strings.TrimSuffix(u.Hostname(), ".")) > 253 }

const urlExample = "give a web address such as https://example.com/docs"

// ParseArgument reads a URL that a user typed. Without a scheme it gets
// https, or http if its host is this machine. Errors never quote the URL,
// which may hold a secret.
func ParseArgument(typed string) (URL, error) {
	// A list saved by an editor may start with a byte order mark.
	typed = trim(strings.TrimSpace(strings.TrimPrefix(typed, "\ufeff")))
	if typed == "" {
		return URL{}, errors.New("the URL is empty; " + urlExample)
	}
	scheme := schemeOf(typed)
	guessed := scheme == "" || !isWebScheme(scheme) && startsWithPort(typed[len(scheme)+1:])
	absolute := typed
	if guessed {
		host := strings.TrimPrefix(typed, "//")
		if strings.IndexAny(host, `/\.~`) == 0 {
			return URL{}, fmt.Errorf("%w: it is a path with no host; %s", ErrInvalid, urlExample)
		}
		absolute = "https://" + host
	}
	u, err := Parse(absolute)
	switch {
	case errors.Is(err, ErrTooLong):
		return URL{}, fmt.Errorf("%w; give a shorter one", err)
	case err != nil:
		return URL{}, fmt.Errorf("%w; %s", err, urlExample)
	case u.HasLongHost():
		return URL{}, fmt.Errorf("%w: %w", ErrInvalid, ErrLongHost)
	case hasCredentials(absolute):
		return URL{}, ErrCredentials
	case guessed && (u.Hostname() == "http" || u.Hostname() == "https"):
		return URL{}, fmt.Errorf("%w: the scheme lacks its colon; %s", ErrInvalid, urlExample)
	case guessed && isLoopback(u.Hostname()):
		return Parse("http" + strings.TrimPrefix(absolute, "https"))
	}
	return u, nil
}

// startsWithPort tells "localhost:3000/a" from "mailto:desk".
func startsWithPort(afterColon string) bool {
	rest := strings.TrimLeft(afterColon, "0123456789")
	digits := len(afterColon) - len(rest)
	return digits > 0 && digits <= len("65535") && (rest == "" || strings.IndexAny(rest, "/?#") == 0)
}

func hasCredentials(absolute string) bool {
	absolute, _, _ = strings.Cut(absolute, "#")
	if !strings.Contains(absolute, "@") {
		return false
	}
	parsed, err := parseStandard("", absolute)
	return err == nil && parsed.Username()+parsed.Password() != ""
}

func isLoopback(hostname string) bool {
	if address, err := netip.ParseAddr(hostname); err == nil {
		return address.IsLoopback()
	}
	return hostname == "localhost" || strings.HasSuffix(hostname, ".localhost")
}
