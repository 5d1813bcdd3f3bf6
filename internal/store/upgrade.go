package store

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"github.com/pressly/goose/v3"
)

// olderPatience covers a pod's grace period, and then its lease.
const olderPatience = 40 * time.Second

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
