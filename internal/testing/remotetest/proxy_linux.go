package remotetest

import (
	"bytes"
	"io"
	"net"
	"sync"
	"testing"
)

// Proxy stands between a client and a server, as a tunnel does, and can hold back the
// server's replies.
type Proxy struct {
	// Port is the first of its two.
	Port    int
	Replies Gate
}

// Gate is the way from the server to the client.
type Gate struct {
	mu   sync.Mutex
	held map[net.Conn][]byte // by destination; nil while the gate is open
}

// Shut makes the gate keep what arrives.
func (g *Gate) Shut() {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.held = map[net.Conn][]byte{}
}

// Open passes on what was kept, and all that follows.
func (g *Gate) Open() {
	g.mu.Lock()
	defer g.mu.Unlock()
	for to, data := range g.held {
		_, _ = to.Write(data) // the reader meets the failure
	}
	g.held = nil
}

// Holds reports whether the gate has kept these bytes.
func (g *Gate) Holds(data []byte) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	for _, held := range g.held {
		if bytes.Contains(held, data) {
			return true
		}
	}
	return false
}

type gated struct {
	gate *Gate
	to   net.Conn
}

func (g gated) Write(data []byte) (int, error) {
	g.gate.mu.Lock()
	defer g.gate.mu.Unlock()
	if g.gate.held == nil {
		return g.to.Write(data)
	}
	g.gate.held[g.to] = append(g.gate.held[g.to], data...)
	return len(data), nil
}

// NewProxy returns a proxy for a server. It ends with the test.
func NewProxy(t testing.TB, s *Server) *Proxy {
	t.Helper()
	p := &Proxy{Port: FreePorts(t)}
	for i := range 2 {
		l, err := net.Listen("tcp", Address(p.Port+i))
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = l.Close() })
		go func() {
			for {
				client, err := l.Accept()
				if err != nil {
					return
				}
				go p.serve(client, Address(s.Port+i))
			}
		}()
	}
	return p
}

func (p *Proxy) serve(client net.Conn, address string) {
	defer client.Close()
	server, err := net.Dial("tcp", address)
	if err != nil {
		return
	}
	go func() {
		defer server.Close()
		_, _ = io.Copy(server, client) // any error ends the connection
	}()
	_, _ = io.Copy(gated{&p.Replies, client}, server)
}
