package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

const (
	// BeatInterval is how often a process renews its leases. The live clock runs
	// for a second after each beat.
	BeatInterval = 500 * time.Millisecond
	// LeaseSpan is how long a process or a lane outlives its last beat.
	LeaseSpan = 5 * time.Second
)

// Process is a running server or worker.
type Process struct {
	ID string
	// Worker is set while it takes lanes.
	Worker bool
	// Renders is set if it has a browser, or a service in place of one.
	Renders bool
	// Ports are those it listens on; Addresses, its own and its services' as others reach them.
	Ports     []uint16
	Addresses []string
}

// Beat renews the leases of a process and of the lanes it runs. It returns the
// lanes that still had one.
func (s *Store) Beat(ctx context.Context, p Process, lanes []int64) (renewed []int64, err error) {
	var batch pgx.Batch
	// A beat lost in a crash of Postgres is made again in half a second.
	batch.Queue(`SELECT set_config('synchronous_commit', 'off', true)`)
	batch.Queue(`INSERT INTO processes (id, is_worker, ports, addresses, expires_at, renders)
		VALUES ($1, $2, coalesce($3::int[], '{}'), coalesce($4::text[], '{}'), clock_timestamp() + $5, $6)
		ON CONFLICT (id) DO UPDATE SET is_worker = excluded.is_worker, ports = excluded.ports, addresses = excluded.addresses,
			expires_at = excluded.expires_at, renders = excluded.renders`,
		p.ID, p.Worker, p.Ports, p.Addresses, LeaseSpan, p.Renders)
	if len(lanes) > 0 {
		// A locked row is in the middle of a commit, and is renewed by the next beat.
		batch.Queue(`UPDATE lanes SET expires_at = clock_timestamp() + $2
			WHERE id IN (SELECT id FROM lanes WHERE id = ANY($1) FOR NO KEY UPDATE SKIP LOCKED) RETURNING id`, lanes, LeaseSpan,
		).Query(func(rows pgx.Rows) (err error) {
			renewed, err = pgx.CollectRows(rows, pgx.RowTo[int64])
			return err
		})
	}
	if p.Worker {
		batch.Queue(`UPDATE clock SET seconds = seconds + greatest(0, least(1, extract(epoch FROM clock_timestamp() - wound_at))),
			wound_at = clock_timestamp()`)
	}
	err = s.leases.SendBatch(ctx, &batch).Close()
	return renewed, err
}

// Leave removes a process, which frees its lanes at once.
func (s *Store) Leave(ctx context.Context, id string) error {
	_, err := s.leases.Exec(ctx, `DELETE FROM processes WHERE id = $1 OR expires_at < now() - interval '1 hour'`, id)
	return err
}

// Workers counts the live workers, and those of them that can render.
type Workers struct{ Live, Rendering int }

const workersQuery = `SELECT count(*) AS live, count(*) FILTER (WHERE renders) AS rendering FROM live_workers`

// Workers returns how many there are now.
func (s *Store) Workers(ctx context.Context) (Workers, error) {
	return first(collect(ctx, s.pool, pgx.RowToStructByName[Workers], workersQuery))
}

// NetworkPolicy is the part of the address policy that changes while Drover runs.
type NetworkPolicy struct {
	Opened    []string
	Ports     []uint16
	Addresses []string
}

// NetworkPolicy returns what the operator opened, and where Drover itself listens.
func (s *Store) NetworkPolicy(ctx context.Context) (NetworkPolicy, error) {
	return first(collect(ctx, s.leases, pgx.RowToStructByPos[NetworkPolicy], `
		WITH live AS (SELECT * FROM processes WHERE expires_at > now())
		SELECT ARRAY(SELECT address FROM openings ORDER BY 1),
			ARRAY(SELECT DISTINCT unnest(ports) FROM live ORDER BY 1), ARRAY(SELECT DISTINCT unnest(addresses) FROM live ORDER BY 1)`))
}

// SetOpening opens or closes an address, and reports whether that changed anything.
func (s *Store) SetOpening(ctx context.Context, address string, open bool) (bool, error) {
	sql := `DELETE FROM openings WHERE address = $1`
	if open {
		sql = `INSERT INTO openings VALUES ($1) ON CONFLICT DO NOTHING`
	}
	tag, err := s.pool.Exec(ctx, sql, address)
	if err != nil {
		return false, err
	}
	return tag.RowsAffected() > 0, notify(ctx, s.pool, policyTopic)
}

// PublishPolicy records the digest of each of the server's fetch settings.
func (s *Store) PublishPolicy(ctx context.Context, digests map[string]string) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO policy SELECT * FROM jsonb_each_text($1) ORDER BY 1
		ON CONFLICT (setting) DO UPDATE SET digest = excluded.digest`, digests)
	return err
}

// Policy returns what the server published, which is nothing before its first start.
func (s *Store) Policy(ctx context.Context) (map[string]string, error) {
	return first(collect(ctx, s.pool, pgx.RowTo[map[string]string], `SELECT coalesce(jsonb_object_agg(setting, digest), '{}') FROM policy`))
}
