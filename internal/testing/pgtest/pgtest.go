// Package pgtest gives each test an empty database on a real Postgres.
//
// The server is the one at DROVER_TEST_DATABASE_URL, else a container where
// Docker answers, else the embedded Postgres. The last two run with fsync off,
// so set the variable to measure commits. Tests fail when there is no server.
package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
)

const timeout = 3 * time.Minute

// shared is the test binary's one server, started by the first test that needs it.
var shared struct {
	once sync.Once
	server
	err error
}

// Main runs a package's tests and then stops the server. Call it from TestMain.
func Main(m interface{ Run() int }) {
	code := m.Run()
	if shared.stop != nil {
		if err := shared.stop(); err != nil {
			fmt.Fprintln(os.Stderr, "stop the test Postgres:", err)
			code = 1
		}
	}
	os.Exit(code)
}

// URL returns the address of a new, empty database, which is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	shared.once.Do(func() { shared.server, shared.err = startServer() })
	if shared.err != nil {
		t.Fatalf("no Postgres for tests (DROVER_TEST_DATABASE_URL can name one): %v", shared.err)
	}
	address, err := url.Parse(shared.url)
	if err != nil || !strings.HasPrefix(address.Scheme, "postgres") {
		t.Fatal("DROVER_TEST_DATABASE_URL must be a postgres:// URL")
	}
	name := "drover_test_" + strings.ToLower(rand.Text())
	if err := administer("CREATE DATABASE " + name + " TEMPLATE template0"); err != nil {
		t.Fatalf("create a test database: %v", err)
	}
	t.Cleanup(func() {
		if err := administer("DROP DATABASE " + name + " WITH (FORCE)"); err != nil {
			t.Errorf("drop the test database: %v", err)
		}
	})
	address.Path = "/" + name
	return address.String()
}

func administer(statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	conn, err := pgx.Connect(ctx, shared.url)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statement)
	return err
}
