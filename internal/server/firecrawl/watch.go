package firecrawl

import (
	"net/http"
	"strings"

	"golang.org/x/net/websocket"
)

// socket is the answer to the SDK's watcher. The watcher gives up on a WebSocket
// that is refused, and polls after one that closes, so this opens and closes.
type socket struct{}

func (socket) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	websocket.Server{Handler: func(conn *websocket.Conn) { _ = conn.Close() }}.ServeHTTP(w, r)
}

// wantsSocket is false in HTTP/2, whose connections cannot be taken over.
func wantsSocket(r *http.Request) bool {
	return r.ProtoMajor == 1 && strings.EqualFold(r.Header.Get("Upgrade"), "websocket")
}

// withBearer finds the watcher's token, which it sends as the name of a subprotocol.
func withBearer(r *http.Request) *http.Request {
	if wantsSocket(r) && r.Header.Get("Authorization") == "" {
		r = r.Clone(r.Context())
		r.Header.Set("Authorization", "Bearer "+r.Header.Get("Sec-WebSocket-Protocol"))
	}
	return r
}
