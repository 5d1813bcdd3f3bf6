package pg_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/drover/drover/internal/store/pg"
	"github.com/drover/drover/internal/testing/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// open returns a pool of one connection, so that a test sees what a statement leaves behind.
func open(t *testing.T) *pgxpool.Pool {
	config, err := pgxpool.ParseConfig(pgtest.URL(t))
	if err != nil {
		t.Fatal(err)
	}
	config.MaxConns = 1
	pool, err := pgxpool.NewWithConfig(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return pool
}

func TestThePlannersSettingsEndWithTheStatement(t *testing.T) {
	pool := open(t)
	indexed := pg.Indexed{Pool: pool}
	expect := func(q pg.Querier, want string) {
		t.Helper()
		got, err := pg.Value[string](t.Context(), q, "read", `SELECT current_setting('enable_seqscan') || current_setting('enable_sort')`)
		if got != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	expect(indexed, "offoff")
	expect(pool, "onon")
	err := indexed.Transact(t.Context(), func(tx pgx.Tx) error {
		expect(tx, "offoff")
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	expect(pool, "onon")
}

func TestEveryFailureIsReportedAndFreesTheConnection(t *testing.T) {
	ctx := t.Context()
	indexed := pg.Indexed{Pool: open(t)}
	if err := pg.Exec(ctx, indexed, "create", `CREATE TABLE t (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)`); err != nil {
		t.Fatal(err)
	}
	for sql, code := range map[string]string{
		`SELECT FROM missing`:                             "42P01",
		`SELECT 1 / (2 - n) FROM generate_series(1, 3) n`: "22012",
		`INSERT INTO t VALUES (1), (1) RETURNING n`:       "23505", // only the commit fails
	} {
		_, queryErr := pg.Values[int](ctx, indexed, "try", sql)
		for _, err := range []error{queryErr, pg.Exec(ctx, indexed, "try", sql)} {
			if cause, ok := errors.AsType[*pgconn.PgError](err); !ok || cause.Code != code || !strings.HasPrefix(err.Error(), "try: ") {
				t.Errorf("%s: got %v", sql, err)
			}
		}
	}
	if tag, err := indexed.Exec(ctx, `INSERT INTO t VALUES (1), (2)`); tag.RowsAffected() != 2 {
		t.Errorf("got %v, %v", tag, err)
	}
}

func TestRowsAreScannedByName(t *testing.T) {
	pool := open(t)
	type pair struct{ FirstName, LastName string }
	const sql = `SELECT 'b' AS last_name, 'a' AS first_name WHERE $1`
	if got, err := pg.Row[pair](t.Context(), pool, "read", sql, true); got != (pair{"a", "b"}) {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := pg.First(pg.RowPointers[pair](t.Context(), pool, "read", sql, false)); !errors.Is(err, pg.ErrNotFound) {
		t.Errorf("no row: %v", err)
	}
}
