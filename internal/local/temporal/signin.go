//go:build !noembed

package temporal

import (
	"crypto/subtle"
	"fmt"
	"net/http"
	"strings"
)

const (
	signInPath   = "/sign-in"
	workflowList = "/namespaces/" + namespace + "/workflows"
)

// requireSignIn keeps out other local users, who lack the token, and web pages,
// which come with a foreign Host (DNS rebinding) or from another origin.
func requireSignIn(at port, token string, next http.Handler) http.Handler {
	// Browsers share cookies between ports, and several homes run side by side.
	cookieName := fmt.Sprintf("drover_ui_%d", at)
	valid := func(given string) bool { return subtle.ConstantTimeCompare([]byte(given), []byte(token)) == 1 }
	return http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Referrer-Policy", "same-origin")
		cookie, err := r.Cookie(cookieName)
		switch {
		case r.Host != at.address() && r.Host != fmt.Sprintf("localhost:%d", at):
			http.Error(w, "The Temporal UI answers only at http://"+at.address(), http.StatusForbidden)
		case r.URL.Path == signInPath && valid(r.URL.Query().Get("token")):
			http.SetCookie(w, &http.Cookie{Name: cookieName, Value: token, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
			http.Redirect(w, r, landingPage(r.URL.Query().Get("next")), http.StatusSeeOther)
		case err == nil && valid(cookie.Value):
			next.ServeHTTP(w, r)
		default:
			http.Error(w, "Run `drover ui` to open the Temporal UI signed in.", http.StatusUnauthorized)
		}
	}))
}

// landingPage never leads off this server.
func landingPage(asked string) string {
	if strings.HasPrefix(asked, "/namespaces/") && !strings.Contains(asked, "..") {
		return asked
	}
	return workflowList
}
