// Package pg runs the statements of store and frontier. Each function takes what
// the statement is for, and wraps an error with it. Structs are scanned by column name.
package pg

import (
	"context"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// ErrNotFound is returned when a statement that should give a row gives none.
var ErrNotFound = errors.New("not found")

// Querier is a pool, a connection or a transaction.
type Querier interface {
	Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error)
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// Exec runs a statement that gives no rows.
func Exec(ctx context.Context, q Querier, what, sql string, args ...any) error {
	_, err := q.Exec(ctx, sql, args...)
	return Wrap(what, err)
}

// Rows returns a struct for each row.
func Rows[T any](ctx context.Context, q Querier, what, sql string, args ...any) ([]T, error) {
	return collect(ctx, q, pgx.RowToStructByName[T], what, sql, args)
}

// RowPointers is Rows for structs that are large, or will be edited.
func RowPointers[T any](ctx context.Context, q Querier, what, sql string, args ...any) ([]*T, error) {
	return collect(ctx, q, pgx.RowToAddrOfStructByName[T], what, sql, args)
}

// Row returns the first row as a struct, or ErrNotFound.
func Row[T any](ctx context.Context, q Querier, what, sql string, args ...any) (T, error) {
	return First(Rows[T](ctx, q, what, sql, args...))
}

// Values returns the only column of each row.
func Values[T any](ctx context.Context, q Querier, what, sql string, args ...any) ([]T, error) {
	return collect(ctx, q, pgx.RowTo[T], what, sql, args)
}

// Value returns the only column of the first row, or ErrNotFound.
func Value[T any](ctx context.Context, q Querier, what, sql string, args ...any) (T, error) {
	return First(Values[T](ctx, q, what, sql, args...))
}

func collect[T any](ctx context.Context, q Querier, scan pgx.RowToFunc[T], what, sql string, args []any) ([]T, error) {
	rows, err := q.Query(ctx, sql, args...)
	if err != nil {
		return nil, Wrap(what, err)
	}
	all, err := pgx.CollectRows(rows, scan)
	return all, Wrap(what, err)
}

// First returns the first of a query's rows, or ErrNotFound.
func First[T any](rows []T, err error) (T, error) {
	var none T
	if err != nil {
		return none, err
	}
	if len(rows) == 0 {
		return none, ErrNotFound
	}
	return rows[0], nil
}

// Wrap says what was being done when err happened. It returns nil for nil.
func Wrap(what string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", what, err)
}

// Column maps rows to one array parameter.
func Column[Row, Value any](rows []Row, value func(Row) Value) []Value {
	values := make([]Value, len(rows))
	for i, row := range rows {
		values[i] = value(row)
	}
	return values
}
