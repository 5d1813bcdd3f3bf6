package redact

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const key = "Zm9v+YmFy/c2VjcmV0=="

func TestSpellings(t *testing.T) {
	set := NewSet([]string{key, "tulip", "pa ss_wörd😀"})
	for _, spelling := range []string{
		key, "Zm9v&#43;YmFy&#x2F;c2VjcmV0&equals;&#61", "Zm9v&amp;#43;YmFy/c2VjcmV0==", "Zm9v%2bYmFy%2Fc2VjcmV0%3D%3D", "Zm9v%252BYmFy/c2VjcmV0==",
		`Zm9v\u002bYmFy\/c2VjcmV0\x3d=`, `Zm9v\+YmFy/c2VjcmV0\=\=`, "Zm9v YmFy/c2VjcmV0==", `Zm9v+YmFy<wbr>/<SPAN class="a">c2Vj</span><!-- -->cmV0==`,
		"Zm9v+**YmFy**/`c2Vj`cmV0==", "Zm9v+[YmFy](https://a.test/)/c2VjcmV0==", "Zm9v+Ym&shy;Fy/\u200bc2Vj\ncmV0==",
		"tulip", "&#116;ulip", base64.RawStdEncoding.EncodeToString([]byte(key)), `pa+ss\_w%C3%B6rd\ud83d\ude00`,
	} {
		if got := set.RedactString("é &lt; <b>" + spelling + "</b> %20."); got != "é &lt; <b>REDACTED</b> %20." {
			t.Errorf("%s became %s", spelling, got)
		}
	}
	const untouched = "tulips, <td>tu</td><td>lip</td>, Zm9v+YmFy &#x; &; % \\u12 <"
	if got := set.RedactString(untouched); got != untouched {
		t.Errorf("got %s", got)
	}
	for _, before := range []string{"", "a", "ab"} {
		encoded := base64.StdEncoding.EncodeToString([]byte(before + key + "end"))
		if got := set.RedactString(encoded); !strings.Contains(got, Mark) {
			t.Errorf("%s was not found", encoded)
		}
	}
}

func TestACutSecretIsDropped(t *testing.T) {
	set := NewSet([]string{key})
	for text, want := range map[string]string{
		"a Zm9v+YmF": "a ", "a Zm9v&#43;YmFy&#x2": "a ", "a Zm9v%2BYmFy%2": "a ", "a Zm9v+Ym<wb": "a ", "a Z": "a Z", "a &amp": "a &amp",
	} {
		if got := string(set.TrimPartial([]byte(text))); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestNoEncodingOfAnySecretSurvives(t *testing.T) {
	inJSON := func(text string) string {
		encoded, _ := json.Marshal(text)
		return string(encoded[1 : len(encoded)-1])
	}
	encodings := []func(string) string{html.EscapeString, url.PathEscape, url.QueryEscape, inJSON}
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringMatching(`[!-~]{0,6}zq9hush7k[!-~]{0,6}`).Draw(t, "secret")
		spelling := secret
		for _, encode := range rapid.SliceOfN(rapid.SampledFrom(encodings), 0, 2).Draw(t, "encodings") {
			spelling = encode(spelling)
		}
		page := []byte("&lt; " + spelling + " %41")
		before := bytes.Clone(page)
		got := string(NewSet([]string{secret}).Redact(page))
		if strings.Contains(got, "hush") || !strings.HasPrefix(got, "&lt; ") || !strings.HasSuffix(got, " %41") || !bytes.Equal(page, before) {
			t.Fatalf("%q became %q", before, got)
		}
	})
}

func TestTheMatcherAgreesWithASearchForEachString(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		needles := rapid.SliceOfN(rapid.StringMatching(`[a-]{4,10}`), 1, 8).Draw(t, "needles")
		text := []byte(rapid.StringMatching(`[a-]{0,80}`).Draw(t, "text"))
		m := newMatcher()
		var want []span
		for _, needle := range needles {
			m.add(needle)
			for i := range text {
				end := i + len(needle)
				if bytes.HasPrefix(text[i:], []byte(needle)) && (len(needle) >= distinctLength || !insideWord(text, i) && !insideWord(text, end)) {
					want = append(want, span{i, end})
				}
			}
		}
		m.link()
		if got := m.find(text); !slices.Equal(got, merge(want)) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAnyTextCanBeRedacted(t *testing.T) {
	set := NewSet([]string{"a&b<c>*d", "abab"})
	pieces := rapid.SampledFrom([]string{"a", "b", "ab", "&", "&amp;", "&#97", "&nvlt;", "%", "%61", `\`, `\u`, `\ud83d`, "<", "<b>", "<c>", "*", "d", "](", ")", "\n", " ", "\xe2"})
	rapid.Check(t, func(t *rapid.T) {
		text := []byte(strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), ""))
		if got := set.Redact(set.TrimPartial(text)); bytes.Contains(got, []byte("a&b<c>*d")) {
			t.Fatalf("%q became %q", text, got)
		}
	})
}

// BenchmarkRedact shows that the speed does not depend on how many secrets there are, or how long.
func BenchmarkRedact(b *testing.B) {
	var many []string
	for i := range 4096 {
		many = append(many, fmt.Sprintf("aaaaaaaa%08d", i*7919))
	}
	for setName, secrets := range map[string][]string{"one": {key}, "4096": many, "64KB": {strings.Repeat("a", 64<<10) + "b"}} {
		for pageName, unit := range map[string]string{"html": `<p>Plain <a href="/a%20b">words</a> &amp; more of them.</p>` + "\n", "near": "a", "escapes": `%252541<a](&#`} {
			set, page := NewSet(secrets), bytes.Repeat([]byte(unit), 4<<20/len(unit))
			set.matcher()
			b.Run(setName+"/"+pageName, func(b *testing.B) {
				b.SetBytes(int64(len(page)))
				for b.Loop() {
					set.Redact(page)
				}
			})
		}
	}
}
