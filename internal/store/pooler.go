package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const sessionCheckLimit = 30 * time.Second

// ErrTransactionPooler means that a connection does not keep one Postgres session.
var ErrTransactionPooler = errors.New("DROVER_DATABASE_URL leads to a pooler in transaction or statement mode, and Drover needs sessions " +
	"for LISTEN, locks and settings; connect to Postgres directly, or use session mode (in PgBouncer, pool_mode = session)")

// CheckSessions makes sure that each connection to url is a session of its own. It leaves nothing behind in a shared one.
func CheckSessions(ctx context.Context, url string) error {
	config, err := parseURL(url)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, sessionCheckLimit)
	defer cancel()
	var conns [2]*pgconn.PgConn
	for i := range conns {
		conns[i], err = pgconn.ConnectConfig(ctx, &config.ConnConfig.Config)
		if err != nil {
			return fmt.Errorf("database: %w; check DROVER_DATABASE_URL and that Postgres is running", err)
		}
		defer conns[i].Close(ctx)
	}
	var sessions [len(conns)]string
	// The uneven order shows a pooler that deals its sessions in turn, as well as one that reuses the last.
	for _, i := range []int{0, 1, 1, 0, 0, 1} {
		results, err := conns[i].Exec(ctx, `SELECT pg_backend_pid()`).ReadAll()
		if err != nil {
			return fmt.Errorf("database: ask for the session: %w", err)
		}
		session := string(results[0].Rows[0][0])
		changed := sessions[i] != "" && session != sessions[i]
		if changed || session == sessions[1-i] {
			return ErrTransactionPooler
		}
		sessions[i] = session
	}
	return nil
}
