// Package temporal runs the Temporal server and its UI inside this process.
//
// Everything listens on loopback. The gRPC ports demand a client certificate
// that only the owner of the state folder has, and the UI a sign-in cookie.
// The build tag noembed leaves the server out of the binary.
package temporal

import (
	"log/slog"

	"github.com/drover/drover/internal/local/access"
)

// Config says where the server keeps its data.
type Config struct {
	// DatabaseURL is Drover's own database. Temporal gets two schemas of its own in it.
	DatabaseURL string
	// Dir holds the certificate and the ports, so that clients can reconnect after a restart.
	Dir string
	// Log receives warnings and errors.
	Log *slog.Logger
}

// Server is a running Temporal server with its UI.
type Server struct {
	// Access is what a client needs, in this process or another. It holds a private key.
	access.Access
	// UIURL is the UI's address. It holds no secret, and shows nothing until the browser has signed in.
	UIURL string

	signInURL string
	ports     []uint16
	stop      func()
}

// SignInURL signs a browser in and leads to the list of workflows. It is a secret.
// Adding "&next=" and an escaped path leads to that page of the UI instead.
func (s *Server) SignInURL() string { return s.signInURL }

// Ports lists every port that the server listens on.
func (s *Server) Ports() []uint16 { return s.ports }

// Stop ends the server. Stop workers first: their open polls delay it by a second. It may be called again.
func (s *Server) Stop() { s.stop() }
