package oneline

import "testing"

func TestEachFormOfALine(t *testing.T) {
	for _, c := range []struct{ text, collapsed, replaced, shortened string }{
		{"", "", "", ""},
		{" \r\n\t", "", "    ", ""},
		{"12345", "12345", "12345", "12345"},
		{"123456", "123456", "123456", "1234…"},
		{"ééééé", "ééééé", "ééééé", "ééééé"},
		{" a\r\nb ", "a b", " a  b ", "a  b"},
		{"a\x00\x1bb", "a b", "a  b", "ab"},
		{"a\u0085b\u00a0c", "a b c", "a b\u00a0c", "a b\u00a0c"},
		{"a \xff b", "a b", "a \ufffd b", "a \ufffd b"},
	} {
		if got := Collapse(c.text); got != c.collapsed {
			t.Errorf("Collapse(%q) = %q, want %q", c.text, got, c.collapsed)
		}
		if got := ReplaceControls(c.text); got != c.replaced {
			t.Errorf("ReplaceControls(%q) = %q, want %q", c.text, got, c.replaced)
		}
		if got := Shorten(c.text, 5); got != c.shortened {
			t.Errorf("Shorten(%q, 5) = %q, want %q", c.text, got, c.shortened)
		}
	}
}
