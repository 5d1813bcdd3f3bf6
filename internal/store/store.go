// Package store is Drover's database: its connections and migrations, the reads of
// crawls and pages, and the tables around them. The rules that change a crawl are in frontier.
package store

import (
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/drover/drover/internal/store/pg"
)

const (
	applicationName   = "drover"
	callerConnections = 8
	laneConnections   = 6
	leaseConnections  = 2
)

// Store is Drover's database, as one part for each job. Code is handed the parts that it needs.
type Store struct {
	Crawls    *Crawls
	Pages     *Pages
	Blobs     *Blobs
	Search    *SearchIndex
	Webhooks  *Webhooks
	Tenants   *Tenants
	Processes *Processes
	Policy    *Policy
	Hosts     *Hosts
	Sweeper   *Sweeper
	Monitor   *Monitor

	pools    Pools
	watchers *watchers
	log      *slog.Logger
}

// Pools are a process's connections. Callers, lanes and leases each have their own,
// so that busy crawls cannot delay a read, and neither can let a lease lapse.
type Pools struct{ Callers, Lanes, Leases *pgxpool.Pool }

// Open connects to the database at url, which Migrate has prepared.
func Open(ctx context.Context, url string, log *slog.Logger) (*Store, error) {
	pools, err := openPools(ctx, url)
	if err != nil {
		return nil, err
	}
	s := &Store{pools: pools, watchers: &watchers{}, log: log}
	indexed := pg.Indexed{Pool: pools.Callers}
	s.Crawls = &Crawls{db: indexed, watchers: s.watchers}
	s.Pages = &Pages{db: indexed}
	s.Blobs = &Blobs{db: indexed}
	s.Search = &SearchIndex{db: indexed, log: log}
	s.Webhooks = &Webhooks{db: indexed}
	s.Tenants = &Tenants{pool: pools.Callers}
	s.Processes = &Processes{pools: pools}
	s.Policy = &Policy{pools: pools, watchers: s.watchers}
	s.Hosts = &Hosts{pools: pools}
	s.Sweeper = &Sweeper{db: indexed, search: s.Search, log: log}
	s.Monitor = newMonitor(pools.Callers)
	return s, nil
}

func openPools(ctx context.Context, url string) (Pools, error) {
	config, err := parseURL(url)
	if err != nil {
		return Pools{}, err
	}
	config.MinConns = 2 // a first crawl need not wait for connections
	var opened []*pgxpool.Pool
	for _, size := range []int32{callerConnections, laneConnections, leaseConnections} {
		sized := config.Copy()
		sized.MaxConns = size
		pool, err := pgxpool.NewWithConfig(ctx, sized)
		if err != nil {
			return Pools{}, fmt.Errorf("database: %w", err)
		}
		opened = append(opened, pool)
	}
	return Pools{Callers: opened[0], Lanes: opened[1], Leases: opened[2]}, nil
}

// connect opens a session outside the pool, for settings, locks or LISTEN that outlast a transaction.
func connect(ctx context.Context, pool *pgxpool.Pool) (*pgx.Conn, error) {
	conn, err := pgx.ConnectConfig(ctx, pool.Config().ConnConfig)
	return conn, pg.Wrap("open a session", err)
}

func parseURL(url string) (*pgxpool.Config, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's message can quote the password.
		return nil, errors.New("DROVER_DATABASE_URL is not a Postgres URL; write it as postgres://user:password@host:5432/database")
	}
	config.ConnConfig.RuntimeParams["application_name"] = applicationName
	return config, nil
}

// Pools returns the connections, for frontier's transactions.
func (s *Store) Pools() Pools { return s.pools }

// Close ends every connection.
func (s *Store) Close() {
	s.pools.Callers.Close()
	s.pools.Lanes.Close()
	s.pools.Leases.Close()
}

// Address is the database's host and port, or "" for a unix socket.
func (s *Store) Address() string {
	config := s.pools.Callers.Config().ConnConfig
	if network, address := pgconn.NetworkAddress(config.Host, config.Port); network == "tcp" {
		return address
	}
	return ""
}
