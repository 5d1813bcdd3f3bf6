package pgtest

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"os/exec"
	"runtime"

	"github.com/testcontainers/testcontainers-go"
	pgcontainer "github.com/testcontainers/testcontainers-go/modules/postgres"

	"github.com/drover/drover/internal/local/child"
	"github.com/drover/drover/internal/local/postgres"
)

type server struct {
	url  string
	stop func() error
}

func startServer() (server, error) {
	if address := os.Getenv("DROVER_TEST_DATABASE_URL"); address != "" {
		return server{url: address}, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	if dockerAnswers(ctx) {
		return startContainer(ctx)
	}
	return startEmbedded(ctx)
}

func dockerAnswers(ctx context.Context) bool {
	defer func() { _ = recover() }() // testcontainers panics when it finds no engine
	provider, err := testcontainers.ProviderDocker.GetProvider()
	if err != nil {
		return false
	}
	defer provider.Close()
	return provider.Health(ctx) == nil
}

func startContainer(ctx context.Context) (server, error) {
	container, err := pgcontainer.Run(ctx, "postgres:17-alpine",
		testcontainers.WithCmdArgs("-c", "max_connections=300"), pgcontainer.BasicWaitStrategies())
	stop := func() error { return testcontainers.TerminateContainer(container) }
	if err != nil {
		return server{}, errors.Join(err, stop())
	}
	address, err := container.ConnectionString(ctx, "sslmode=disable")
	return server{url: address, stop: stop}, err
}

func startEmbedded(ctx context.Context) (server, error) {
	dir, err := os.MkdirTemp("", "drover-pgtest-")
	if err != nil {
		return server{}, err
	}
	remove, err := removeOnExit(dir)
	if err != nil {
		return server{}, errors.Join(err, os.RemoveAll(dir))
	}
	embedded, err := postgres.StartDisposable(ctx, dir, slog.Default())
	if err != nil {
		return server{}, errors.Join(err, remove())
	}
	return server{url: embedded.URL("postgres"), stop: func() error { return errors.Join(embedded.Stop(), remove()) }}, nil
}

// removeOnExit ends the Postgres in dir and removes dir, when the returned function
// is called or this process ends. A test that panics or times out never returns to Main.
func removeOnExit(dir string) (func() error, error) {
	if runtime.GOOS == "windows" {
		return func() error { return os.RemoveAll(dir) }, nil
	}
	const script = `read -r _; if read -r pid < "$1/data/postmaster.pid"; then kill -QUIT "$pid"; sleep 1; fi; rm -rf "$1"`
	cmd := exec.Command("sh", "-c", script, "sh", dir)
	child.Detach(cmd)
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	return func() error { return errors.Join(stdin.Close(), cmd.Wait()) }, cmd.Start()
}
