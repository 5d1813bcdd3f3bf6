package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/drover/drover/client"
)

// server is a drover binary that runs in a temporary home.
type server struct {
	binary, folder string
	client         *client.Client
}

// startServer returns a server that must be stopped, even after an error.
func startServer(ctx context.Context, binary string) (s server, err error) {
	s.binary = binary
	s.folder, err = os.MkdirTemp("", "drover-search-")
	if err != nil {
		return s, err
	}
	// Under root, Postgres runs as another user, who must reach its data.
	if err := os.Chmod(s.folder, 0o755); err != nil {
		return s, err
	}
	token, err := s.run(ctx, "token", "create", "bench")
	if err != nil {
		return s, err
	}
	described, err := s.run(ctx, "info", "--json")
	if err != nil {
		return s, err
	}
	var info struct {
		APIURL string `json:"apiUrl"`
	}
	err = json.Unmarshal(described, &info)
	s.client = client.New(info.APIURL, strings.TrimSpace(string(token)))
	return s, err
}

func (s server) run(ctx context.Context, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, s.binary, args...)
	command.Stderr = os.Stderr
	command.Env = append(os.Environ(), "DROVER_HOME="+filepath.Join(s.folder, "home"), "DROVER_SERVER=", "DROVER_TOKEN=",
		"DROVER_LISTEN=127.0.0.1:0", "DROVER_ALLOW_NETWORKS=127.0.0.1/32", "DROVER_HOST_INTERVAL=0s", "DROVER_HOST_CONCURRENCY=16")
	out, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", s.binary, args[0], err)
	}
	return out, nil
}

func (s server) stop() {
	if s.folder == "" {
		return
	}
	_, err := s.run(context.Background(), "down")
	if err == nil {
		err = os.RemoveAll(s.folder)
	}
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s is left behind: %v\n", s.folder, err)
	}
}
