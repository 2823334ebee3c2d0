// Package serve runs pocld, the server of PoCL-Remote, so that only loopback reaches it.
//
// pocld runs any client's code, and opens one of its three ports on every address whatever it is
// told. So it gets a network namespace that has nothing but loopback:
//
//	the caller's network              the namespace
//	127.0.0.1:port, +1, +2  ──────►  pocld               relayed by the keeper
//	127.0.0.1:peer+2        ◄──────  pocld               relayed by the caller
//
// The keeper is this program, started again in the namespace; see [Keep]. A socket belongs for life
// to the network in which it was made, so each side listens and hands the socket to the other.
// The keeper ends when its line to the caller closes, and Linux then kills pocld.
package serve

import (
	"fmt"
	"io"
	"slices"
)

// Ports is how many ports in a row a server has. The client uses the first two, and other
// servers of that client the last.
const Ports = 3

// Config describes a server.
type Config struct {
	// Pocld is the path of the program.
	Pocld string
	// Port is the first of the server's ports.
	Port int
	// Peers has the first port of each other server that this one may connect to, on loopback.
	Peers []int
	// Env holds NAME=value entries that add to pocld's environment, or override it.
	Env []string
	// Log receives what pocld prints.
	Log io.Writer
}

// Check returns an error if a port is out of range, or two servers would share one.
func (c Config) Check() error {
	const lowest, highest = 1024, 1<<16 - Ports
	firsts := slices.Sorted(slices.Values(append([]int{c.Port}, c.Peers...)))
	for i, port := range firsts {
		if port < lowest || port > highest {
			return fmt.Errorf("the port %d is not from %d to %d", port, lowest, highest)
		}
		if i > 0 && port-firsts[i-1] < Ports {
			return fmt.Errorf("the servers at ports %d and %d overlap, since each takes %d ports in a row", firsts[i-1], port, Ports)
		}
	}
	return nil
}

// Server is a running pocld.
type Server struct {
	// Pid is its process.
	Pid  int
	done chan struct{}
	err  error
}

// Wait returns when the server has ended and its ports are closed. The error says why it ended,
// and is nil if that was the end of its context.
func (s *Server) Wait() error {
	<-s.done
	return s.err
}
