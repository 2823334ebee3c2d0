//go:build !linux

package serve

import (
	"context"
	"errors"
)

// Start refuses, since there are no network namespaces here.
func Start(context.Context, Config) (*Server, error) {
	return nil, errors.New("only Linux can keep pocld off the network, so it was not started; serve from a machine with Linux")
}

// Keep does nothing where no server starts.
func Keep() {}
