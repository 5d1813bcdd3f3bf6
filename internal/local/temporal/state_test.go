//go:build !noembed

package temporal

import (
	"net"
	"os"
	"path/filepath"
	"testing"
)

func TestOnlyATakenPortChanges(t *testing.T) {
	dir := t.TempDir()
	want := must(loadState(dir))(t)
	defer must(net.Listen("tcp", want.Ports.UI.address()))(t).Close()
	got := must(loadState(dir))(t)
	if got.Ports.UI == want.Ports.UI {
		t.Error("kept a taken port")
	}
	want.Ports.UI = got.Ports.UI
	if got != want {
		t.Error("more than the taken port changed")
	}
}

func TestDamagedStateIsReplaced(t *testing.T) {
	for _, text := range []string{"", "{", "{}", `{"certPem":"x","uiToken":"y"}`} {
		dir := t.TempDir()
		check(t, os.WriteFile(filepath.Join(dir, "state.json"), []byte(text), 0o600))
		got := must(loadState(dir))(t)
		if len(must(got.access().TLSConfig())(t).Certificates) != 1 || len(got.UIToken) < 20 {
			t.Errorf("%q: no new secrets", text)
		}
	}
}
