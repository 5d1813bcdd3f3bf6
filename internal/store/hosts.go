package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/drover/drover/internal/store/pg"
)

// Hosts keeps the pace of each host, which all workers share.
type Hosts struct{ pools Pools }

// UpdateHosts locks the pace of each host, and replaces it with what update
// makes of it. hosts must be sorted, which keeps workers from deadlocking.
func (s *Hosts) UpdateHosts(ctx context.Context, hosts []string, update func(now time.Time, states [][]byte) error) error {
	// Losing the last instant of pacing in a crash of Postgres costs nothing: it
	// takes longer than that to come back.
	options := pgx.TxOptions{BeginQuery: `BEGIN; SET LOCAL synchronous_commit = off`}
	return pgx.BeginTxFunc(ctx, s.pools.Leases, options, func(tx pgx.Tx) error {
		type lockedHost struct {
			State []byte
			Now   time.Time
		}
		locked, err := pg.Rows[lockedHost](ctx, tx, "lock hosts", `
			INSERT INTO hosts (host) SELECT unnest($1::text[]) ON CONFLICT (host) DO UPDATE SET used_at = now()
			RETURNING state, clock_timestamp() AS now`, hosts)
		if err != nil {
			return err
		}
		var now time.Time
		states := make([][]byte, len(locked))
		for i, host := range locked {
			states[i] = host.State
			now = host.Now
		}
		if err := update(now, states); err != nil {
			return err
		}
		return pg.Exec(ctx, tx, "save hosts", `INSERT INTO hosts (host, state) SELECT * FROM unnest($1::text[], $2::json[])
			ON CONFLICT (host) DO UPDATE SET state = excluded.state`, hosts, states)
	})
}

// Rejects reports whether UpdateHosts failed because of a host's name or state.
func (s *Hosts) Rejects(err error) bool { return IsRejected(err) }

// ForgetIdle drops the pace of hosts that nobody has fetched for a day.
func (s *Hosts) ForgetIdle(ctx context.Context) error {
	return pg.Exec(ctx, pg.Indexed{Pool: s.pools.Callers}, "forget idle hosts", `DELETE FROM hosts WHERE host IN (
		SELECT host FROM hosts WHERE used_at < now() - interval '1 day' FOR UPDATE SKIP LOCKED)`)
}
