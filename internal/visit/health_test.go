package visit

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/drover/drover/internal/testing/testsite"
)

func TestAFailingPageOnAHealthyHostSpendsItsTries(t *testing.T) {
	f := start(t, routes{"/broken": refuse(http.StatusInternalServerError)})
	f.ends(f.link("/broken"), "retry")
	f.ends(f.lastTry("/broken"), "failed HTTP_ERROR")
	f.ends(f.link("/missing"), "failed HTTP_ERROR")
}

func TestAHostThatIsDownSpendsNoTry(t *testing.T) {
	f := start(t, routes{"/robots.txt": testsite.Text(""), "*": testsite.Page("Page")})
	f.ends(f.link("/"), "stored /")
	f.site.Set("/robots.txt", refuse(http.StatusBadGateway))
	f.site.Set("*", refuse(http.StatusBadGateway))
	f.ends(f.lastTry("/a"), "down")
	out := f.lastTry("/b")
	f.ends(out, "down")
	f.equal("requests for pages while it is down", len(f.site.Hits("/b")), "0")

	f.site.Set("/robots.txt", testsite.Text(""))
	f.site.Set("*", testsite.Page("Page"))
	for out.Down {
		time.Sleep(time.Until(out.Until))
		out = f.lastTry("/b")
	}
	f.ends(out, "stored /b")
}

func TestAHostIsDownThoughItsRobotsAnswers(t *testing.T) {
	f := start(t, routes{"/robots.txt": testsite.Text(""), "*": testsite.Page("Page")})
	f.ends(f.link("/"), "stored /")
	f.site.Set("*", refuse(http.StatusBadGateway))
	for i := range suspectRun - 1 {
		f.ends(f.link(fmt.Sprint("/", i)), "retry")
	}
	f.ends(f.link("/last"), "down")
	f.equal("requests for the page that last answered", len(f.site.Hits("/")), "2")
}

func TestAHostThatAnotherWorkerSawUpIsDown(t *testing.T) {
	f := start(t, routes{"*": refuse(http.StatusBadGateway)})
	f.stored.hasAnswered = true
	f.ends(f.lastTry("/"), "down")
}

func TestRetryAfterPausesTheHost(t *testing.T) {
	f := start(t, routes{"/busy": refuse(http.StatusTooManyRequests, "Retry-After", "600")})
	f.ends(f.link("/busy"), "retry")
	f.ends(f.link("/other"), "later")
	f.equal("requests", f.requested(), "[/robots.txt /busy]")
}
