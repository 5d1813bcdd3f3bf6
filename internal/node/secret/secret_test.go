package secret

import (
	"bytes"
	"errors"
	"testing"

	"github.com/drover/drover/internal/crawl"
)

func TestSecretsOpenOnlyForTheirKeyAndTenant(t *testing.T) {
	box, err := NewBox("one key")
	other, otherErr := NewBox("another key")
	if err != nil || otherErr != nil {
		t.Fatal(err, otherErr)
	}
	sealed, err := box.Seal("acme", crawl.Secrets{Headers: map[string]string{"Key": "hushhush"}})
	if err != nil || bytes.Contains(sealed, []byte("hushhush")) {
		t.Fatalf("sealed as %q, %v", sealed, err)
	}
	if opened, err := box.Open("acme", sealed); err != nil || opened.Headers["Key"] != "hushhush" {
		t.Errorf("opened as %+v, %v", opened, err)
	}
	if _, err := box.Open("rival", sealed); !errors.Is(err, ErrWrongKey) {
		t.Errorf("another tenant got %v", err)
	}
	if _, err := other.Open("acme", sealed); !errors.Is(err, ErrWrongKey) {
		t.Errorf("another key got %v", err)
	}
	if box.WebhookSecret("acme") == box.WebhookSecret("rival") {
		t.Error("two tenants share a webhook secret")
	}
}
