// Package store holds all of Drover's SQL. Postgres is the truth about every
// crawl; whatever changes one does so under its row lock.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/drover/drover/internal/fair"
	"github.com/drover/drover/schema"
)

const (
	applicationName = "drover"
	// Lanes, callers and leases each have a pool, so that busy crawls cannot
	// delay a read, and neither can let a lease lapse.
	callerConnections = 8
	laneConnections   = 6
	leaseConnections  = 2
	// Large batches get only some of the lanes' connections, so that a small
	// crawl does not queue behind them.
	bulkConnections = 2
	bulkPages       = 16
	bulkLinks       = 2000
	bulkBytes       = 1 << 20

	// A crawl can grow from one row to a million between two ANALYZE runs, and
	// a plan chosen for one row would then scan or sort them all. Every query
	// here has an index that serves it.
	plannerSettings = `SET enable_seqscan = off; SET enable_sort = off; SET jit = off`
)

// Store is a connection to Drover's database.
type Store struct {
	pool, lanes, leases *pgxpool.Pool
	log                 *slog.Logger
	watchers            watchers
	disk                diskProbe
	guard               atomic.Pointer[diskGuard]
	bulk                *fair.Pool
	// linksSeen counts what the lanes' seenLinks hold between them.
	linksSeen atomic.Int64
}

// Open connects to the database at url, which Migrate has prepared.
func Open(ctx context.Context, url string, log *slog.Logger) (*Store, error) {
	config, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	config.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, plannerSettings)
		return err
	}
	s := &Store{log: log, bulk: fair.NewSlots(bulkConnections)}
	s.disk.due.Interval = diskProbeEvery
	for pool, size := range map[**pgxpool.Pool]int32{&s.pool: callerConnections, &s.lanes: laneConnections, &s.leases: leaseConnections} {
		sized := config.Copy()
		sized.MaxConns, sized.MinConns = size, 2 // a first crawl need not wait for connections
		*pool, err = pgxpool.NewWithConfig(ctx, sized)
		if err != nil {
			return nil, fmt.Errorf("database: %w", err)
		}
	}
	return s, nil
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

// Migrate brings the database to this version's schema, and returns its number.
// Any number of processes may run it at once.
func Migrate(ctx context.Context, url string) (int64, error) {
	config, err := parseURL(url)
	if err != nil {
		return 0, err
	}
	if err := CheckSessions(ctx, url); err != nil {
		return 0, err
	}
	db := stdlib.OpenDB(*config.ConnConfig)
	defer db.Close()
	locker, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 600))
	if err != nil {
		return 0, err
	}
	migrations, err := goose.NewProvider(goose.DialectPostgres, db, schema.Migrations,
		goose.WithSessionLocker(locker), goose.WithTableName("drover_migrations"))
	if err != nil {
		return 0, err
	}
	// Up would first create its version table outside the lock, in a race.
	if _, err := migrations.Status(ctx); err != nil {
		return 0, fmt.Errorf("migrate: %w", err)
	}
	if err := awaitOlderProcesses(ctx, db, migrations, olderPatience); err != nil {
		return 0, fmt.Errorf("migrate: %w", err)
	}
	if _, err := migrations.Up(ctx); err != nil {
		return 0, fmt.Errorf("migrate: %w", err)
	}
	current, known, err := migrations.GetVersions(ctx)
	if err == nil && current > known {
		err = fmt.Errorf("the database has schema %d, and this Drover knows only %d; install a newer Drover", current, known)
	}
	return current, err
}

// Close ends every connection.
func (s *Store) Close() {
	s.pool.Close()
	s.lanes.Close()
	s.leases.Close()
}

// Ping checks that the database answers.
func (s *Store) Ping(ctx context.Context) error { return s.pool.Ping(ctx) }

// Address is the database's host and port, or "" for a unix socket.
func (s *Store) Address() string {
	config := s.pool.Config().ConnConfig
	if network, address := pgconn.NetworkAddress(config.Host, config.Port); network == "tcp" {
		return address
	}
	return ""
}

// querier is a pool or a transaction.
type querier interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// collect runs a query and scans each row.
func collect[T any](ctx context.Context, q querier, scan pgx.RowToFunc[T], sql string, args ...any) ([]T, error) {
	rows, _ := q.Query(ctx, sql, args...) // CollectRows reports the error
	return pgx.CollectRows(rows, scan)
}

func sqlState(err error) string {
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code
	}
	return ""
}

func inClass(err error, classes ...string) bool {
	for _, class := range classes {
		if strings.HasPrefix(sqlState(err), class) {
			return true
		}
	}
	return false
}

// IsRejected reports whether Postgres refused the data itself, so that writing
// it again cannot help.
func IsRejected(err error) bool { return inClass(err, "22", "23", "54") }

// IsFull reports whether the database's disk is full.
func IsFull(err error) bool { return sqlState(err) == "53100" }

// IsUnavailable reports whether the database is down, restarting or full.
func IsUnavailable(err error) bool {
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, broken := errors.AsType[net.Error](err)
	return connecting || broken || errors.Is(err, io.ErrUnexpectedEOF) || pgconn.SafeToRetry(err) || inClass(err, "08", "53", "57")
}
