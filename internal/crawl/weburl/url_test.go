package weburl

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func must(t testing.TB, text string) URL {
	t.Helper()
	u, err := Parse(text)
	if err != nil {
		t.Fatalf("Parse(%q): %v", text, err)
	}
	return u
}

func TestResolve(t *testing.T) {
	base := must(t, "https://a.test/x/y/z?q=1")
	for href, want := range map[string]string{
		"":                          "https://a.test/x/y/z?q=1",
		"#top":                      "https://a.test/x/y/z?q=1",
		"?":                         "https://a.test/x/y/z?",
		"../../../up/":              "https://a.test/up/",
		"a/%2E./b":                  "https://a.test/x/y/b",
		"  /tw\n\to ":               "https://a.test/two",
		"/my file #x":               "https://a.test/my%20file%20",
		`\one\two`:                  "https://a.test/one/two",
		"/100%/%7e/%2f":             "https://a.test/100%/%7e/%2f",
		"/é?é='":                    "https://a.test/%C3%A9?%C3%A9=%27",
		"//b.test":                  "https://b.test/",
		"HTTP://u:p@Bücher.test:80": "http://xn--bcher-kva.test/",
		"http://XN--pokxncvks/":     "http://xn--pokxncvks/",
		"http://0x7f.1/":            "http://127.0.0.1/",
		"/p?b=2&utm_source=x&a=1":   "https://a.test/p?b=2&a=1",
		"/p?gclid=1&PHPSESSID=ab":   "https://a.test/p",
		"/p;jsessionid=A1.n2?x":     "https://a.test/p?x",
		"/a/..;jsessionid=1/p;v=2":  "https://a.test/p;v=2",
		"/p?sid=42&ref=main":        "https://a.test/p?sid=42&ref=main",
		"/p?sid=0123456789abcdef0123456789abcdef": "https://a.test/p",
	} {
		if got, err := base.Resolve(href); got.String() != want {
			t.Errorf("Resolve(%q) = %q, %v; want %q", href, got, err, want)
		}
	}
	longest := "/" + strings.Repeat("a", MaxLength-len("https://a.test/"))
	for href, want := range map[string]error{
		"mailto:a@b.test": ErrScheme, "java\nscript:x": ErrScheme, "http://[": ErrInvalid, "http://a.test:99999/": ErrInvalid,
		longest: nil, longest + "#fragment": nil, longest + "a": ErrTooLong, strings.Repeat("é", 1<<20): ErrTooLong,
	} {
		if _, err := base.Resolve(href); !errors.Is(err, want) {
			t.Errorf("Resolve(%.40q): %v; want %v", href, err, want)
		}
	}
}

func TestParts(t *testing.T) {
	for text, want := range map[string]string{
		"https://a.b.co.uk:8443/p?q?r": "https https://a.b.co.uk:8443 a.b.co.uk a.b.co.uk:8443 b.co.uk /p q?r /p?q?r https://a.b.co.uk:8443/p",
		"https://me.github.io":         "https https://me.github.io me.github.io me.github.io:443 me.github.io /  / https://me.github.io/",
		"http://[::1]/":                "http http://[::1] ::1 [::1]:80 ::1 /  / http://[::1]/",
		"http://127.0.0.1:81/":         "http http://127.0.0.1:81 127.0.0.1 127.0.0.1:81 127.0.0.1 /  / http://127.0.0.1:81/",
		"http://localhost/":            "http http://localhost localhost localhost:80 localhost /  / http://localhost/",
		"":                             "        ",
	} {
		u, _ := Parse(text)
		parts := []string{u.Scheme(), u.Origin(), u.Hostname(), u.HostPort(), u.Site(), u.Path(), u.Query(), u.Target(), u.WithoutQuery().String()}
		if got := strings.Join(parts, " "); got != want {
			t.Errorf("%q has the parts %q", text, got)
		}
		var back URL
		if data, err := json.Marshal(u); err != nil || json.Unmarshal(data, &back) != nil || back != u {
			t.Errorf("%q came back from JSON as %q", u, back)
		}
	}
}

func TestStdSendsTheTargetUnchanged(t *testing.T) {
	// A Go server would reject a lone "%", so the request is read as written.
	for _, target := range []string{"/a%2Fb/%7e", "/100%", "/a|b[c]?d|%", "/a?", "//a/b", "/a!'()*%41"} {
		var wire strings.Builder
		request := http.Request{Method: http.MethodGet, URL: must(t, "http://a.test"+target).Std()}
		if err := request.Write(&wire); err != nil || !strings.HasPrefix(wire.String(), "GET "+target+" HTTP/1.1\r\nHost: a.test\r\n") {
			t.Errorf("%s was sent as %q, %v", target, wire.String(), err)
		}
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.RequestURI) }))
	defer server.Close()
	response, err := server.Client().Do(&http.Request{URL: must(t, server.URL+"/a|b").Std()})
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if got, _ := io.ReadAll(response.Body); string(got) != "/a|b" {
		t.Errorf("the server saw %q", got)
	}
}

func TestParseArgument(t *testing.T) {
	for typed, want := range map[string]string{
		"example.com/docs": "https://example.com/docs", "\ufeff example.com:8443\r\n": "https://example.com:8443/",
		"localhost:3000": "http://localhost:3000/", "127.0.0.1:443/a": "http://127.0.0.1:443/a", "[::1]:81": "http://[::1]:81/",
		"https://localhost": "https://localhost/", "//example.com/@me": "https://example.com/@me",
	} {
		if got, err := ParseArgument(typed); got.String() != want {
			t.Errorf("ParseArgument(%q) = %q, %v; want %q", typed, got, err, want)
		}
	}
	for _, typed := range []string{
		"", "/docs", "./page.html", "two words", "ftp://a.test", "file:///x", "https//a.test",
		"https://me:hunter2@a.test", "me:hunter2@a.test", "hunter2@a.test", "https://me:hunter2@[",
	} {
		if got, err := ParseArgument(typed); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("ParseArgument(%q) = %q, %v", typed, got, err)
		}
	}
}

// checkResolve holds Resolve to the library's answer, and to its own.
func checkResolve(t interface{ Fatalf(string, ...any) }, base URL, href string) {
	got, err := base.Resolve(href)
	if want, _ := base.resolveStandard(href); got != want && len(href) < maxInput {
		t.Fatalf("%q from %q = %q; the library gives %q", href, base, got, want)
	}
	if err != nil {
		return
	}
	if again, err := Parse(got.String()); again != got {
		t.Fatalf("%q parses again as %q, %v", got, again, err)
	}
	Trap(base, got, today)
	Variant(base, got)
}

func TestResolveAgreesWithTheLibrary(t *testing.T) {
	piece := rapid.SampledFrom(strings.Split(`http://,https://,//,/,/,../,./,.,..,a,b.test,B,1,0x,127.0.0.1,:,:80,:443,:08,:81,?,&,=,#,%,%2e,@,;,;jsessionid=,utm_a,xn--,-,\, ,',^,|,é`, ","))
	bases := rapid.SampledFrom([]URL{{}, must(t, "http://a.test"), must(t, "https://a.test:81/x//y/z?q=/1")})
	rapid.Check(t, func(t *rapid.T) {
		for range 100 {
			checkResolve(t, bases.Draw(t, "base"), strings.Join(rapid.SliceOfN(piece, 0, 7).Draw(t, "href"), ""))
		}
	})
}

func FuzzResolve(f *testing.F) {
	for _, href := range []string{"../a.html#x", "https://b.test:81/?utm_a=1&b", "//1.2.3.4/;jsessionid=1", "http://[::1]/%2e"} {
		f.Add("http://a.test/x/y?q", href)
	}
	f.Fuzz(func(t *testing.T, baseText, href string) {
		base, _ := Parse(baseText)
		checkResolve(t, base, href)
	})
}

func BenchmarkResolve(b *testing.B) {
	base := must(b, "https://docs.example.com/api/java.base/java/util/List.html")
	for name, href := range map[string]string{
		"relative": "../lang/String.html#length()", "rooted": "/search?q=list&page=2",
		"absolute": "https://docs.example.com/api/index.html", "escaped": "/café menu",
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				_, _ = base.Resolve(href)
			}
		})
	}
}
