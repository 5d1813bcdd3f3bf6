package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestDefaultsAreTheContracts(t *testing.T) {
	s, err := Given{}.Parse()
	if err != nil || s.Listen != "127.0.0.1:7878" || s.HostConcurrency != 2 || s.HostInterval != 250*time.Millisecond || s.MaxPages != 1e6 ||
		s.MaxBytes != 100<<30 || s.MaxDuration != 30*24*time.Hour || s.MaxResponseBytes != 16<<20 || s.MaxOutputChars != 16000 ||
		s.AllowRobotsOptOut || s.Retention != 0 || s.AllowNetworks != nil {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestEqualSettingsMayBeWrittenDifferently(t *testing.T) {
	one, err := Given{"DROVER_ALLOW_NETWORKS": "10.1.2.3/8, ::1", "DROVER_MAX_SECONDS": "86400", "DROVER_MAX_BYTES": "1GiB", "DROVER_RETENTION": "keep"}.Parse()
	other, otherErr := Given{"DROVER_ALLOW_NETWORKS": "::1/128,10.0.0.0/8", "DROVER_MAX_SECONDS": "1d", "DROVER_MAX_BYTES": "1073741824"}.Parse()
	if err != nil || otherErr != nil {
		t.Fatal(err, otherErr)
	}
	for _, setting := range All() {
		if setting.Value(one) != setting.Value(other) {
			t.Errorf("%s: %s and %s", setting.Variable, setting.Value(one), setting.Value(other))
		}
	}
}

func TestABadSettingIsNamed(t *testing.T) {
	for variable, value := range map[string]string{
		"DROVER_HOST_CONCURRENCY": "0", "DROVER_HOST_INTERVAL": "250", "DROVER_RETENTION": "-1h", "DROVER_MAX_BYTES": "lots",
		"DROVER_ALLOW_NETWORKS": "localhost", "DROVER_LISTEN": "7878", "DROVER_ALLOW_ROBOTS_OPT_OUT": "sure", "DROVER_LOG_LEVEL": "loud",
		"DROVER_CONTACT": "a\r\nX-Evil: 1", "DROVER_SECRET_KEY": "hushhush",
	} {
		if _, err := (Given{variable: value}).Parse(); err == nil || !strings.Contains(err.Error(), variable) || strings.Contains(err.Error(), "hushhush") {
			t.Errorf("%s=%q: got %v", variable, value, err)
		}
	}
}

func TestGivenSettingsGoOverTheEnvironment(t *testing.T) {
	t.Setenv("DROVER_CONTACT", " https://team.example ")
	t.Setenv("DROVER_HOST_CONCURRENCY", "3")
	t.Setenv("DROVER_HOST_INTERVAL", "")
	s, err := Given{"DROVER_HOST_CONCURRENCY": "5"}.Over(Environment()).Parse()
	if err != nil || s.HostConcurrency != 5 || s.HostInterval != 250*time.Millisecond || s.UserAgent("1") != "Drover/1 (+https://team.example)" {
		t.Errorf("got %+v, %v", s, err)
	}
}

func TestExternalTemporal(t *testing.T) {
	authority := filepath.Join(t.TempDir(), "ca.pem")
	if err := os.WriteFile(authority, []byte("authority"), 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := Settings{TemporalAPIKey: "key", TemporalCAFile: authority}.ExternalTemporal()
	if err != nil || !got.TLS || got.CAPEM != "authority" || got.KeyPEM != "" {
		t.Errorf("with a key: got %+v, %v", got, err)
	}
	got, err = Settings{TemporalAPIKey: "key", TemporalTLS: "false"}.ExternalTemporal()
	if err != nil || got.TLS {
		t.Errorf("with TLS off: got %+v, %v", got, err)
	}
	for _, bad := range []Settings{{TemporalTLS: "maybe"}, {TemporalKeyFile: authority + ".missing"}} {
		if _, err := bad.ExternalTemporal(); err == nil || !strings.Contains(err.Error(), "DROVER_TEMPORAL_") {
			t.Errorf("got %v", err)
		}
	}
}
