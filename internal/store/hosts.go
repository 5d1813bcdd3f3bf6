package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// UpdateHosts locks the pace of each host, and replaces it with what update
// makes of it. hosts must be sorted, which keeps workers from deadlocking.
func (s *Store) UpdateHosts(ctx context.Context, hosts []string, update func(now time.Time, states [][]byte) error) error {
	// Losing the last instant of pacing in a crash of Postgres costs nothing: it
	// takes longer than that to come back.
	options := pgx.TxOptions{BeginQuery: `BEGIN; SET LOCAL synchronous_commit = off`}
	return pgx.BeginTxFunc(ctx, s.leases, options, func(tx pgx.Tx) error {
		var now time.Time
		states, err := collect(ctx, tx, func(row pgx.CollectableRow) (state []byte, err error) {
			return state, row.Scan(&state, &now)
		}, `INSERT INTO hosts (host) SELECT unnest($1::text[]) ON CONFLICT (host) DO UPDATE SET used_at = now()
			RETURNING state, clock_timestamp()`, hosts)
		if err != nil {
			return err
		}
		if err := update(now, states); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `INSERT INTO hosts (host, state) SELECT * FROM unnest($1::text[], $2::json[])
			ON CONFLICT (host) DO UPDATE SET state = excluded.state`, hosts, states)
		return err
	})
}

// Rejects reports whether UpdateHosts failed because of a host's name or state.
func (s *Store) Rejects(err error) bool { return IsRejected(err) }
