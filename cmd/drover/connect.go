package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/drover/drover/client"
	"github.com/drover/drover/internal/local/daemon"
	"github.com/drover/drover/internal/node/config"
)

func (a *app) findHome() (daemon.Home, error) {
	return daemon.FindHome(cmp.Or(a.home, os.Getenv("DROVER_HOME")))
}

// remote returns the client of DROVER_SERVER, or nil if that is not set.
func remote() (*client.Client, error) {
	server := os.Getenv("DROVER_SERVER")
	switch {
	case server == "":
		return nil, nil
	case !strings.HasPrefix(server, "http://") && !strings.HasPrefix(server, "https://"):
		return nil, usagef("DROVER_SERVER must be a URL such as https://drover.example.com")
	case os.Getenv("DROVER_TOKEN") == "":
		return nil, usagef("DROVER_SERVER needs DROVER_TOKEN; its operator makes one with `drover token create NAME`")
	}
	return client.New(server, strings.TrimSpace(os.Getenv("DROVER_TOKEN"))), nil
}

// connection is the way to the server: the remote one, or the local one, which
// it starts whenever none runs. It is an api.Caller.
type connection struct {
	client.Operations
	app *app
	// fetches is set for commands that make the server fetch.
	fetches bool
	// stayDown makes it wait for a server that has ended, rather than start one.
	stayDown bool

	mu     sync.Mutex
	client *client.Client
	pid    int
}

func (c *connection) Call(ctx context.Context, operation string, args json.RawMessage) (json.RawMessage, error) {
	server, err := c.open(ctx)
	if err != nil {
		return nil, err
	}
	return server.Call(ctx, operation, args)
}

func (c *connection) open(ctx context.Context) (_ *client.Client, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.client == nil {
		c.client, err = remote()
		if err != nil {
			return nil, err
		}
	}
	if c.client != nil && c.pid == 0 {
		return c.client, nil
	}
	given := config.Environment()
	if _, err := given.Parse(); err != nil {
		return nil, usageError{err}
	}
	home, err := c.app.findHome()
	if err != nil {
		return nil, err
	}
	info, err := home.Server()
	if info == nil && err == nil && !c.stayDown {
		info, err = c.app.ensureServer(ctx, home)
	}
	if err != nil {
		return nil, err
	}
	if info != nil && info.PID != c.pid {
		if err := c.compare(given, info); err != nil {
			return nil, err
		}
		c.client = client.New(info.APIURL, cmp.Or(os.Getenv("DROVER_TOKEN"), info.Token()))
		c.pid = info.PID
	}
	return c.client, nil
}

// ensureServer returns the home's server, and says what it waits for if that must start.
func (a *app) ensureServer(ctx context.Context, home daemon.Home) (*daemon.Info, error) {
	return home.Ensure(ctx, func(step daemon.Step) {
		switch step {
		case daemon.Starting:
			fmt.Fprintf(a.stderr, "Starting the local server in %s; `drover down` ends it.\n", home)
		case daemon.Downloading:
			fmt.Fprintln(a.stderr, "Downloading Postgres, as none that fits is installed. This happens once, and can take a few minutes.")
		}
	})
}

// compare says so if the running server is not the one that the caller asks for.
func (c *connection) compare(given config.Given, info *daemon.Info) error {
	const restart = "run `drover down`, and the next command starts one that does. Running crawls go on then"
	running, err := info.Given.Parse()
	asked, askedErr := given.Over(info.Given).Parse()
	var differing []string
	for _, setting := range config.All() {
		if err == nil && askedErr == nil && setting.Variable != "DROVER_HOME" && setting.Value(asked) != setting.Value(running) {
			differing = append(differing, setting.Variable)
		}
	}
	mismatch := fmt.Errorf("the running server does not have the %s that you gave; %s", strings.Join(differing, ", "), restart)
	switch {
	// A request that was meant to be proxied or denied cannot be taken back.
	case c.fetches && (slices.Contains(differing, "DROVER_PROXY_URL") || slices.Contains(differing, "DROVER_DENY_HOSTS")):
		return mismatch
	case len(differing) > 0:
		fmt.Fprintf(c.app.stderr, "Warning: %v.\n", mismatch)
	case info.Version != version():
		fmt.Fprintf(c.app.stderr, "Warning: the running server does not have this version (%s, not %s); %s.\n", info.Version, version(), restart)
	}
	return nil
}

func (a *app) connect() *connection {
	c := &connection{app: a}
	c.Operations = client.Over(c)
	return c
}

func (a *app) connectToFetch() *connection {
	c := a.connect()
	c.fetches = true
	return c
}
