//go:build !noembed

package temporal

import (
	"context"
	"fmt"
	"time"

	"github.com/iancoleman/strcase"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/jmoiron/sqlx"
	"go.temporal.io/server/common/config"
	"go.temporal.io/server/common/persistence/sql/sqlplugin/postgresql"
)

// openStores returns Temporal's stores by name.
func openStores(ctx context.Context, database *pgxpool.Config) (_ map[string]config.DataStore, closeAll func(), _ error) {
	main, err := mainStore.openPool(ctx, database)
	if err != nil {
		return nil, nil, err
	}
	visibility, err := visibilityStore.openPool(ctx, database)
	if err != nil {
		main.Close()
		return nil, nil, err
	}
	closeAll = func() {
		// Aside, since closing waits for any service that was cut off.
		go main.Close()
		go visibility.Close()
	}
	return map[string]config.DataStore{
		mainStore.schema:       mainStore.dataStore(main),
		visibilityStore.schema: visibilityStore.dataStore(visibility),
	}, closeAll, nil
}

// openPool returns the one pool of a store. Left to itself, Temporal opens one for each of its services.
func (s store) openPool(ctx context.Context, database *pgxpool.Config) (*pgxpool.Pool, error) {
	sized := database.Copy()
	sized.MaxConns = s.connections
	sized.MaxConnIdleTime = time.Minute
	sized.AfterConnect = func(ctx context.Context, conn *pgx.Conn) error {
		// Temporal's own driver stores durations as integers.
		conn.TypeMap().RegisterDefaultPgType(time.Duration(0), "int8")
		conn.TypeMap().RegisterDefaultPgType(new(time.Duration), "int8")
		_, err := conn.Exec(ctx, "SET search_path = "+s.schema)
		return err
	}
	pool, err := pgxpool.NewWithConfig(ctx, sized)
	if err != nil {
		return nil, fmt.Errorf("open the pool of %s: %w", s.schema, err)
	}
	return pool, nil
}

// dataStore gives Temporal handles on the pool. Closing one, as it does to reconnect, leaves the pool open.
func (s store) dataStore(pool *pgxpool.Pool) config.DataStore {
	return config.DataStore{SQL: &config.SQL{
		PluginName:   postgresql.PluginNamePGX,
		DatabaseName: s.schema, // only a label, given Connect
		Connect: func(*config.SQL) (*sqlx.DB, error) {
			db := sqlx.NewDb(stdlib.OpenDBFromPool(pool), "pgx")
			db.MapperFunc(strcase.ToSnake)
			return db, nil
		},
	}}
}
