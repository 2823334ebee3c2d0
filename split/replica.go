package split

import (
	"context"

	"github.com/clove/clove/nd"
)

// Replica is an array of which each part of a [Layout] has a whole copy, such as the
// parameters of a model. Close frees it.
type Replica struct{ pieces }

// Replicate copies data to the device of every part. The shape is as for [nd.From].
func Replicate[T any](ctx context.Context, l *Layout, data []T, shape ...int) (*Replica, error) {
	whole := shaped(len(data), shape)
	if err := whole.Err(); err != nil {
		return nil, err
	}
	s, err := newPieces(ctx, l, func(ctx context.Context, p Part) (*nd.Array, error) {
		return upload(ctx, p.Device, data, whole.Shape())
	})
	if err != nil {
		return nil, err
	}
	return &Replica{s}, nil
}

// Local returns a part's copy. Writing to it leaves the other copies as they are.
func (r *Replica) Local(p Part) nd.Expr {
	if r == nil {
		return nd.Invalid(errNoArray)
	}
	return r.on(p)
}

// Close frees every copy. A second call does nothing. The error is always nil.
func (r *Replica) Close() error {
	if r != nil {
		r.close()
	}
	return nil
}
