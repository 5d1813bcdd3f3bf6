package pg

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

// Both end with the transaction. JIT is off because the cost that Postgres gives
// to a scan or a sort that it cannot avoid would turn it on.
const (
	beginIndexed = `BEGIN; SET LOCAL enable_seqscan = off; SET LOCAL enable_sort = off; SET LOCAL jit = off`
	setIndexed   = `SELECT set_config('enable_seqscan', 'off', true), set_config('enable_sort', 'off', true), set_config('jit', 'off', true)`
)

// Indexed runs statements on tables that can outgrow their statistics, and holds
// the planner to their indexes. A crawl grows from one row to a million between
// two ANALYZE runs, and a plan cached for one row would scan or sort them all.
//
// The settings travel with the statement or its BEGIN, so they cost no round trip.
type Indexed struct{ Pool *pgxpool.Pool }

// Transact runs work in a transaction, which commits unless work fails.
func (x Indexed) Transact(ctx context.Context, work func(pgx.Tx) error) error {
	return pgx.BeginTxFunc(ctx, x.Pool, pgx.TxOptions{BeginQuery: beginIndexed}, work)
}

// NewIndexedBatch returns a batch whose statements are planned as Indexed plans them.
func NewIndexedBatch() *pgx.Batch {
	batch := &pgx.Batch{}
	batch.Queue(setIndexed)
	return batch
}

// Exec implements Querier.
func (x Indexed) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	rows, err := x.Query(ctx, sql, args...)
	if err != nil {
		return pgconn.CommandTag{}, err
	}
	rows.Close()
	return rows.CommandTag(), rows.Err()
}

// Query implements Querier.
func (x Indexed) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	batch := NewIndexedBatch()
	batch.Queue(sql, args...)
	results := x.Pool.SendBatch(ctx, batch)
	_, err := results.Exec()
	var rows pgx.Rows
	if err == nil {
		rows, err = results.Query()
	}
	if err != nil {
		_ = results.Close() // it would repeat err
		return nil, err
	}
	return &batchRows{Rows: rows, results: results}, nil
}

// batchRows ends its batch when it is closed. Only then has the statement committed.
type batchRows struct {
	pgx.Rows
	results pgx.BatchResults
	err     error
}

func (r *batchRows) Next() bool {
	if r.Rows.Next() {
		return true
	}
	r.Close()
	return false
}

func (r *batchRows) Close() {
	if r.results != nil {
		r.Rows.Close()
		r.err = r.results.Close()
		r.results = nil
	}
}

func (r *batchRows) Err() error {
	if err := r.Rows.Err(); err != nil {
		return err
	}
	return r.err
}
