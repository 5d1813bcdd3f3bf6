package access

import (
	"bytes"
	"fmt"
	"log/slog"
	"strings"
	"testing"
)

func TestTLSIsOnOnlyWhenAskedFor(t *testing.T) {
	for given, want := range map[Access]bool{{}: false, {APIKey: "k"}: false, {TLS: true}: true, {ServerName: "temporal.test"}: true} {
		options, err := given.ClientOptions()
		if err != nil {
			t.Fatal(err)
		}
		if got := options.ConnectionOptions; (got.TLS != nil) != want || got.TLSDisabled == want {
			t.Errorf("%#v: TLS %v, disabled %v", given, got.TLS, got.TLSDisabled)
		}
		if (options.Credentials != nil) != (given.APIKey != "") {
			t.Errorf("%#v: credentials %v", given, options.Credentials)
		}
	}
}

func TestBadPEMIsRefusedByName(t *testing.T) {
	for given, want := range map[Access]string{{CAPEM: "junk"}: "CA", {CertPEM: "junk"}: "certificate and key", {KeyPEM: "junk"}: "certificate and key"} {
		if _, err := given.ClientOptions(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%#v: got %v, want mention of %q", given, err, want)
		}
	}
}

func TestSecretsAreNotPrinted(t *testing.T) {
	given := Access{Address: "127.0.0.1:7233", APIKey: "secret", KeyPEM: "secret"}
	var out bytes.Buffer
	slog.New(slog.NewJSONHandler(&out, nil)).Info(fmt.Sprintf("%+v", given), "temporal", given)
	if strings.Contains(out.String(), "secret") {
		t.Error(out.String())
	}
}
