//go:build !noembed

package temporal

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/drover/drover/internal/testing/pgtest"
)

func TestAnUpgradeEndsWithTheColumnsOfAFreshStart(t *testing.T) {
	ctx := t.Context()
	conn := must(pgx.Connect(ctx, pgtest.URL(t)))(t)
	defer conn.Close(ctx)
	for _, latest := range []store{mainStore, visibilityStore} {
		interrupted := errors.New("interrupted")
		columns := func(tx pgx.Tx) []string {
			rows := must(tx.Query(ctx, `SELECT table_name || '.' || column_name FROM information_schema.columns WHERE table_schema = $1 ORDER BY 1`, latest.schema))(t)
			return must(pgx.CollectRows(rows, pgx.RowTo[string]))(t)
		}
		var fresh []string
		err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
			check(t, latest.migrate(ctx, tx))
			fresh = columns(tx)
			return interrupted
		})
		if !errors.Is(err, interrupted) {
			t.Fatal(err)
		}
		check(t, pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
			if left := columns(tx); len(left) > 0 {
				t.Errorf("an interrupted start left %v", left)
			}
			must(tx.Exec(ctx, "CREATE SCHEMA "+latest.schema+"; SET LOCAL search_path = "+latest.schema+`;
				CREATE TABLE schema_version (version_partition int, db_name text PRIMARY KEY, curr_version text);
				INSERT INTO schema_version VALUES (0, current_schema, '0.0')`))(t)
			older := latest
			older.version = "1.9" // sorts after 1.10 as text
			for _, s := range []store{older, latest, latest, older} {
				check(t, s.migrate(ctx, tx))
			}
			upgraded := columns(tx)
			for _, column := range fresh {
				if !slices.Contains(upgraded, column) {
					t.Errorf("the upgraded %s lacks %s", latest.schema, column)
				}
			}
			return nil
		}))
	}
}

func TestAdviceFitsTheFailure(t *testing.T) {
	conn := must(pgx.Connect(t.Context(), pgtest.URL(t)))(t)
	defer conn.Close(t.Context())
	for statement, want := range map[string]string{
		`CREATE EXTENSION not_installed`:                         "contrib package",
		`SET LOCAL ROLE pg_monitor; CREATE SCHEMA not_permitted`: "let the database user",
		`SELECT 1 / 0`: "",
	} {
		_, err := conn.Exec(t.Context(), statement)
		if got := advice(err); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%v: got %q, want %q", err, got, want)
		}
	}
}
