package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"

	"github.com/drover/drover/schema"
)

// olderPatience covers a pod's grace period, and then its lease.
const olderPatience = 40 * time.Second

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
		return 0, fmt.Errorf("migrate: %w", err)
	}
	migrations, err := goose.NewProvider(goose.DialectPostgres, db, schema.Migrations,
		goose.WithSessionLocker(locker), goose.WithTableName("drover_migrations"))
	if err != nil {
		return 0, fmt.Errorf("migrate: %w", err)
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
	if err != nil {
		return 0, fmt.Errorf("migrate: %w", err)
	}
	if current > known {
		return current, fmt.Errorf("the database has schema %d, and this Drover knows only %d; install a newer Drover", current, known)
	}
	return current, nil
}

// awaitOlderProcesses keeps a migration from changing the schema under processes that use the old one.
func awaitOlderProcesses(ctx context.Context, db *sql.DB, migrations *goose.Provider, patience time.Duration) error {
	for deadline := time.Now().Add(patience); ; sleep(ctx, BeatInterval) {
		current, known, err := migrations.GetVersions(ctx)
		if err != nil || current == 0 || current >= known {
			return err
		}
		var live string
		err = db.QueryRowContext(ctx, `SELECT coalesce(string_agg(id, ', ' ORDER BY id), '') FROM processes WHERE expires_at > now()`).Scan(&live)
		if err != nil || live == "" {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("an older Drover still uses this database (%s); stop its servers and workers, and start this one again", live)
		}
	}
}
