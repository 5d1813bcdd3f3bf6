//go:build !noembed

package temporal

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"go.temporal.io/server/schema"
	versions "go.temporal.io/server/schema/postgresql/v12"
	"golang.org/x/mod/semver"
)

// store is one of Temporal's two sets of tables. Each has a schema in Drover's
// database, so an external Postgres need not allow creating databases.
type store struct {
	schema      string
	assets      string // where Temporal embeds its SQL
	version     string
	connections int32 // for all of Temporal's services together
}

var (
	mainStore       = store{"temporal", "postgresql/v12/temporal", versions.Version, 10}
	visibilityStore = store{"temporal_visibility", "postgresql/v12/visibility", versions.VisibilityVersion, 2}
)

// prepareDatabase brings both stores up to date, and reserves them until release is called.
func prepareDatabase(ctx context.Context, database *pgx.ConnConfig) (release func(), err error) {
	conn, err := pgx.ConnectConfig(ctx, database)
	if err != nil {
		return nil, err
	}
	release = func() {
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		_ = conn.Close(ctx)
	}
	if err := lockDatabase(ctx, conn); err != nil {
		release()
		return nil, err
	}
	for _, s := range []store{mainStore, visibilityStore} {
		if err := pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error { return s.migrate(ctx, tx) }); err != nil {
			release()
			return nil, fmt.Errorf("set up schema %s: %w%s", s.schema, err, advice(err))
		}
	}
	return release, nil
}

// advice says what to do about a failure to set up a schema, if anything is known.
func advice(err error) string {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	if !ok {
		return ""
	}
	const insufficientPrivilege, extensionNotAvailable, undefinedFile = "42501", "0A000", "58P01"
	switch refusal.Code {
	case insufficientPrivilege:
		return "; let the database user create schemas and the btree_gin extension, or set DROVER_TEMPORAL_ADDRESS"
	case extensionNotAvailable, undefinedFile:
		return "; this Postgres lacks btree_gin: install its contrib package (such as `sudo dnf install postgresql-contrib`), or set DROVER_TEMPORAL_ADDRESS"
	}
	return ""
}

// lockDatabase keeps a second embedded server off this database: the two would take the
// one shard from each other for ever. It waits a little, for a killed server's session to end.
func lockDatabase(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `SET LOCAL lock_timeout = '3s'; SELECT pg_advisory_lock(hashtext('drover embedded temporal'))`)
	const lockNotAvailable = "55P03"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == lockNotAvailable {
		return errors.New("another Drover server's embedded Temporal is using this database: stop that server, or give both one Temporal with DROVER_TEMPORAL_ADDRESS")
	}
	return err
}

// migrate runs in one transaction, so an interrupted start leaves the old version or the new.
// Temporal's own tool commits statement by statement, and cannot always go on from the middle.
func (s store) migrate(ctx context.Context, tx pgx.Tx) error {
	// The server reads schema_version at its start.
	_, err := tx.Exec(ctx, fmt.Sprintf(`
		CREATE SCHEMA IF NOT EXISTS %[1]s;
		SET LOCAL search_path = %[1]s;
		CREATE TABLE IF NOT EXISTS schema_version (
			version_partition int NOT NULL DEFAULT 0,
			db_name text PRIMARY KEY,
			curr_version text NOT NULL
		)`, s.schema))
	if err != nil {
		return err
	}
	var current string
	err = tx.QueryRow(ctx, `SELECT curr_version FROM schema_version`).Scan(&current)
	var scripts []string
	switch {
	case errors.Is(err, pgx.ErrNoRows):
		scripts = []string{path.Join(s.assets, "schema.sql")}
	case err != nil:
		return err
	case semver.Compare("v"+current, "v"+s.version) >= 0:
		return nil // Temporal runs on a newer schema too
	default:
		scripts, err = s.upgrades(current)
		if err != nil {
			return err
		}
	}
	if err := runScripts(ctx, tx, scripts); err != nil {
		return err
	}
	_, err = tx.Exec(ctx, `INSERT INTO schema_version (db_name, curr_version) VALUES ($1, $2)
		ON CONFLICT (db_name) DO UPDATE SET curr_version = excluded.curr_version`, s.schema, s.version)
	return err
}

func runScripts(ctx context.Context, tx pgx.Tx, scripts []string) error {
	for _, script := range scripts {
		text, err := fs.ReadFile(schema.Assets(), script)
		if err != nil {
			return err
		}
		// A transaction cannot build an index concurrently, and nothing else is using the table.
		if _, err := tx.Exec(ctx, strings.ReplaceAll(string(text), "INDEX CONCURRENTLY", "INDEX")); err != nil {
			return fmt.Errorf("%s: %w", script, err)
		}
	}
	return nil
}

// upgrades lists, in order, the scripts that lead from a version to the store's.
func (s store) upgrades(from string) ([]string, error) {
	manifests, err := fs.Glob(schema.Assets(), path.Join(s.assets, "versioned", "v*", "manifest.json"))
	if err != nil {
		return nil, err
	}
	version := func(manifest string) string { return path.Base(path.Dir(manifest)) }
	slices.SortFunc(manifests, func(a, b string) int { return semver.Compare(version(a), version(b)) })
	var scripts []string
	for _, name := range manifests {
		if semver.Compare(version(name), "v"+from) <= 0 || semver.Compare(version(name), "v"+s.version) > 0 {
			continue
		}
		text, err := fs.ReadFile(schema.Assets(), name)
		if err != nil {
			return nil, err
		}
		var manifest struct{ SchemaUpdateCqlFiles []string }
		if err := json.Unmarshal(text, &manifest); err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		for _, file := range manifest.SchemaUpdateCqlFiles {
			scripts = append(scripts, path.Join(path.Dir(name), file))
		}
	}
	return scripts, nil
}
