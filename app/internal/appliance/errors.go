package appliance

import (
	"context"
	"errors"

	"github.com/mobilestorm/mobilestorm/nimbus/store"
	"github.com/mobilestorm/mobilestorm/web/api"
)

const storeDown = "ZooKeeper cannot be reached, so nothing can be changed until it is back; video keeps flowing"

// explain turns an error of the store into a refusal that the operator can act on.
func explain(err error, subject string) error {
	switch {
	case errors.Is(err, store.ErrUnavailable), errors.Is(err, context.DeadlineExceeded):
		return api.Errorf(api.Unavailable, storeDown)
	case errors.Is(err, store.ErrExists):
		return api.Errorf(api.Conflict, "%s already exists", subject)
	case errors.Is(err, store.ErrNotFound):
		return api.Errorf(api.NotFound, "%s does not exist", subject)
	default:
		return err
	}
}

func invalid(err error) error { return api.Errorf(api.Invalid, "%v", err) }

// commit makes a change to the store, and carries out this appliance's part of it before it returns.
func (a *Appliance) commit(ctx context.Context, subject string, change func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if err := change(ctx); err != nil {
		return explain(err, subject)
	}
	a.reconcile()
	return nil
}
