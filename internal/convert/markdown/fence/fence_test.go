package fence

import "testing"

func TestParse(t *testing.T) {
	for line, want := range map[string]Fence{
		"```go":    {'`', 3, 0},
		"  ~~~~\n": {'~', 4, 2},
		"> 1. ```": {'`', 3, 5},
		"":         {},
		"text":     {},
		"`` a":     {},
		"-```":     {},
		"```a```":  {},
	} {
		if got, _ := Parse([]byte(line)); got != want || got.IsZero() != (want == Fence{}) {
			t.Errorf("%q: got %v, want %v", line, got, want)
		}
	}
}

func TestClosedBy(t *testing.T) {
	open, _ := Parse([]byte("````md"))
	for line, want := range map[string]bool{"````": true, " `````\r\n": true, "```": false, "~~~~": false, "````go": false, "    ````": false} {
		if got := open.ClosedBy(Parse([]byte(line))); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}
