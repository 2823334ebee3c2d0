package serve

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

func loopback(port int) *net.TCPAddr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port} }

// relay joins each connection to a port on this process's loopback. With ctx, it closes them
// all and the listener.
func relay(ctx context.Context, listener net.Listener, port int) {
	context.AfterFunc(ctx, func() { _ = listener.Close() })
	for ctx.Err() == nil {
		if conn, err := listener.Accept(); err == nil {
			go join(ctx, conn.(*net.TCPConn), port)
		} else {
			time.Sleep(100 * time.Millisecond) // descriptors may come free
		}
	}
}

func join(ctx context.Context, near *net.TCPConn, port int) {
	defer near.Close()
	far, err := net.DialTCP("tcp4", nil, loopback(port))
	if err != nil {
		return // the closed connection says so
	}
	defer far.Close()
	hangUp := func() { _, _ = near.Close(), far.Close() }
	defer context.AfterFunc(ctx, hangUp)()
	var both sync.WaitGroup
	for _, ends := range [][2]*net.TCPConn{{near, far}, {far, near}} {
		both.Go(func() {
			if err := forward(ends[0], ends[1]); err != nil {
				hangUp()
			}
		})
	}
	both.Wait()
}

// forward copies a stream, and its end. It acknowledges what it reads at once: pocld leaves Nagle's
// algorithm on for its second port, so that the last part of a small reply would wait 40 ms.
func forward(to, from *net.TCPConn) error {
	raw, err := from.SyscallConn()
	if err != nil {
		return err
	}
	acknowledge := func(socket uintptr) { _ = unix.SetsockoptInt(int(socket), unix.IPPROTO_TCP, unix.TCP_QUICKACK, 1) }
	for buffer := make([]byte, 256<<10); ; {
		n, err := from.Read(buffer)
		if errors.Is(err, io.EOF) {
			return to.CloseWrite()
		}
		if err != nil {
			return err
		}
		if _, err := to.Write(buffer[:n]); err != nil {
			return err
		}
		if err := raw.Control(acknowledge); err != nil {
			return err
		}
	}
}
