package store

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"strings"
	"sync"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/drover/drover/api"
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

func TestMigrationsMayRunAtOnce(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	var all sync.WaitGroup
	for range 4 {
		all.Go(func() {
			if version, err := Migrate(t.Context(), url); err != nil || version < 1 {
				t.Errorf("got version %d, %v", version, err)
			}
		})
	}
	all.Wait()
}

func TestTheMigrationCountsWhatWasNotCounted(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	db := must(sql.Open("pgx", url))
	defer db.Close()
	must(must(goose.NewProvider(goose.DialectPostgres, db, schema.Migrations, goose.WithTableName("drover_migrations"))).UpTo(t.Context(), 3))
	must(db.Exec(`
		INSERT INTO crawls (public_id, series_id, previous_id, tenant, url, is_scrape, spec, roots, options_digest, state, progress)
		SELECT id, id, id, 'local', 'u', false, '{}', '[]', '', 'completed', '{"stored": 2}' FROM gen_random_uuid() id;
		INSERT INTO blobs VALUES ('h', 0, '12345'), ('h', 1, '678');
		INSERT INTO blob_uses VALUES ('h', 1, 1);
		INSERT INTO pages (crawl_id, seq, key, status, url, record) SELECT 1, seq, gen_random_uuid(), status, 'u', record::json FROM (VALUES
			(1, 'stored', '{"page":{"truncated":true}}'),
			(2, 'stored', '{"page":{"title":"\"truncated\":true \u0000"}}'),
			(3, 'failed', '{"page":{"statusCode":404,"error":{"code":"HTTP_ERROR"}}}'),
			(4, 'failed', '{"page":{"statusCode":500,"error":{"code":"HTTP_ERROR"}}}'),
			(5, 'failed', '{"page":{"error":{"code":"TIMEOUT"}}}')) AS rows (seq, status, record)`))
	must(Migrate(t.Context(), url))
	s := must(Open(t.Context(), url, nil))
	defer s.Close()
	problems := must(s.Crawls.List(t.Context(), CrawlFilter{Limit: 1}))[0].Progress.ProblemCounts
	if want := (map[api.Code]int64{api.CodeTruncated: 1, api.CodeHTTPError: 1, api.CodeTimeout: 1}); !maps.Equal(problems, want) {
		t.Errorf("problems: %v", problems)
	}
	if usage := must(s.Tenants.Usage(t.Context(), Operator))[0]; usage != (Usage{Tenant: Operator, Crawls: 1, Pages: 2, StoredBytes: 8}) {
		t.Errorf("usage: %+v", usage)
	}
}
