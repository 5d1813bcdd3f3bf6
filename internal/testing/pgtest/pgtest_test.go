package pgtest

import (
	"testing"

	"github.com/jackc/pgx/v5"
)

func TestMain(m *testing.M) { Main(m) }

func TestEachDatabaseIsEmptyAndIsDropped(t *testing.T) {
	var last string
	for range 2 {
		t.Run("create", func(t *testing.T) {
			last = URL(t)
			conn, err := pgx.Connect(t.Context(), last) // left open: dropping must not wait for it
			if err != nil {
				t.Fatal(err)
			}
			if _, err := conn.Exec(t.Context(), "CREATE TABLE pages (id int)"); err != nil {
				t.Fatal(err)
			}
		})
	}
	if _, err := pgx.Connect(t.Context(), last); err == nil {
		t.Error("the database outlived its test")
	}
}
