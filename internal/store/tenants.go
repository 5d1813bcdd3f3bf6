package store

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// Operator is the tenant of the local token.
const Operator = "local"

// Token describes a bearer token. The token itself is kept only as a hash.
type Token struct {
	ID        string
	Tenant    string
	CreatedAt time.Time
}

// A token is random and long, so a fast hash is enough.
func tokenHash(token string) []byte {
	sum := sha256.Sum256([]byte(token))
	return sum[:]
}

// CreateToken returns a new bearer token for a tenant, which it creates if need be.
func (s *Store) CreateToken(ctx context.Context, tenant string) (string, error) {
	id := "tok_" + strings.ToLower(rand.Text()[:10])
	token := "drv_" + rand.Text()
	_, err := s.pool.Exec(ctx, `
		WITH tenant AS (INSERT INTO tenants (name) VALUES ($2) ON CONFLICT DO NOTHING)
		INSERT INTO tokens (id, tenant, hash) VALUES ($1, $2, $3)`, id, tenant, tokenHash(token))
	return token, err
}

// Tokens lists every token.
func (s *Store) Tokens(ctx context.Context) ([]Token, error) {
	return collect(ctx, s.pool, pgx.RowToStructByPos[Token], `SELECT id, tenant, created_at FROM tokens ORDER BY tenant, created_at`)
}

// RevokeTokens deletes the token with this id, or all of the tenant with this name.
func (s *Store) RevokeTokens(ctx context.Context, nameOrID string) (int64, error) {
	tag, err := s.pool.Exec(ctx, `DELETE FROM tokens WHERE $1 IN (id, tenant)`, nameOrID)
	return tag.RowsAffected(), err
}

// TenantOf returns the tenant that a bearer token belongs to.
func (s *Store) TenantOf(ctx context.Context, token string) (string, error) {
	return first(collect(ctx, s.pool, pgx.RowTo[string], `SELECT tenant FROM tokens WHERE hash = $1`, tokenHash(token)))
}
