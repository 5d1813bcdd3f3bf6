package service

import (
	"context"
	"regexp"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/store"
)

// tenantName is safe in a workflow id, in Markdown and on a terminal.
var tenantName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._@-]{0,62}$`)

func (t Tenant) createToken(ctx context.Context, args api.TokenArgs) (api.Secret, error) {
	if args.Name == store.Operator {
		return api.Secret{}, invalid("%q is the operator, whose token is in DROVER_HOME; choose another name", args.Name)
	}
	if !tenantName.MatchString(args.Name) {
		return api.Secret{}, invalid("a tenant's name has up to 63 letters, digits and . _ @ -, and begins with a letter or digit")
	}
	token, err := t.svc.store.Tenants.CreateToken(ctx, args.Name)
	return api.Secret{Secret: token}, err
}

func (t Tenant) listTokens(ctx context.Context, _ api.None) (api.TokenList, error) {
	tokens, err := t.svc.store.Tenants.Tokens(ctx)
	list := api.TokenList{Tokens: make([]api.Token, len(tokens))}
	for i, token := range tokens {
		list.Tokens[i] = api.Token(token)
	}
	return list, err
}

func (t Tenant) revokeTokens(ctx context.Context, args api.TokenArgs) (api.Revoked, error) {
	n, err := t.svc.store.Tenants.RevokeTokens(ctx, args.Name)
	if err == nil && n == 0 {
		err = api.Errorf(api.CodeNotFound, "no token has this id or tenant; `drover token list` shows them")
	}
	return api.Revoked{Revoked: n}, err
}
