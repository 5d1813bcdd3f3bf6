package store

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/drover/drover/internal/testing/pgtest"
	"github.com/drover/drover/schema"
)

func TestAMigrationWaitsForOlderProcesses(t *testing.T) {
	t.Parallel()
	ctx, url := t.Context(), pgtest.URL(t)
	db := must(sql.Open("pgx", url))
	defer db.Close()
	migrations := must(goose.NewProvider(goose.DialectPostgres, db, schema.Migrations, goose.WithTableName("drover_migrations")))
	const older = 3
	must(migrations.UpTo(ctx, older))
	must(db.ExecContext(ctx, `INSERT INTO processes VALUES ('old-pod', true, '{}', '{}', 'infinity')`))

	if err := awaitOlderProcesses(ctx, db, migrations, 0); err == nil || !strings.Contains(err.Error(), "(old-pod)") {
		t.Errorf("got %v, want the process named", err)
	}
	brief, cancel := context.WithTimeout(ctx, 4*BeatInterval)
	defer cancel()
	if _, err := Migrate(brief, url); err == nil || !errors.Is(brief.Err(), context.DeadlineExceeded) || must(migrations.GetDBVersion(ctx)) != older {
		t.Fatalf("it did not wait: %v", err)
	}

	must(db.ExecContext(ctx, `UPDATE processes SET expires_at = now() + interval '1 second'`))
	if version := must(Migrate(ctx, url)); version <= older {
		t.Errorf("the schema is at %d", version)
	}
	must(db.ExecContext(ctx, `UPDATE processes SET expires_at = 'infinity'`))
	if err := awaitOlderProcesses(ctx, db, migrations, 0); err != nil {
		t.Errorf("a process of this version is waited for: %v", err)
	}
}
