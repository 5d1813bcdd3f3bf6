package service

import (
	"context"

	"github.com/drover/drover/api"
	"github.com/drover/drover/internal/fetch"
)

func (t Tenant) allow(ctx context.Context, args api.AllowArgs) (api.AllowedAddresses, error) {
	if args.Address != "" {
		address, err := fetch.ParseOpening(args.Address)
		if err != nil {
			return api.AllowedAddresses{}, invalid("%v", err)
		}
		changed, err := t.svc.store.Policy.SetAllowed(ctx, address, !args.Remove)
		if err != nil {
			return api.AllowedAddresses{}, err
		}
		if args.Remove && !changed {
			return api.AllowedAddresses{}, api.Errorf(api.CodeNotFound, "%s was not opened with `drover allow`, which alone lists what was", address)
		}
		if err := t.svc.refreshGuard(ctx); err != nil {
			return api.AllowedAddresses{}, err
		}
	}
	policy, err := t.svc.store.Policy.Network(ctx)
	return api.AllowedAddresses{Open: policy.Allowed}, err
}
