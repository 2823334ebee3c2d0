package serve

import (
	"encoding/json"
	"errors"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// line carries messages from the keeper to its caller: one with a listening socket for each
// peer, one when pocld is ready, and at any time a last one with an error.
type line struct{ *net.UnixConn }

type message struct {
	Pid   int
	Error string
}

// errSilent is the error of a keeper that ended without a word.
var errSilent = errors.New("the line has closed")

func newLine() (ours line, theirs *os.File, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return line{}, nil, err
	}
	if ours, err = lineAt(pair[0]); err != nil {
		return line{}, nil, errors.Join(err, unix.Close(pair[1]))
	}
	return ours, os.NewFile(uintptr(pair[1]), "line"), nil
}

// lineAt and listenerAt move a socket to a descriptor that no child inherits.
func lineAt(descriptor int) (line, error) {
	file := os.NewFile(uintptr(descriptor), "line")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return line{}, err
	}
	if conn, ok := conn.(*net.UnixConn); ok {
		return line{conn}, nil
	}
	return line{}, errors.Join(unix.EPROTOTYPE, conn.Close())
}

func listenerAt(descriptor int) (net.Listener, error) {
	file := os.NewFile(uintptr(descriptor), "listener")
	defer file.Close()
	return net.FileListener(file)
}

// send takes a listening socket, or nil.
func (l line) send(m message, listener *os.File) error {
	text, err := json.Marshal(m)
	if err != nil {
		return err
	}
	var rights []byte
	if listener != nil {
		rights = unix.UnixRights(int(listener.Fd()))
	}
	_, _, err = l.WriteMsgUnix(text, rights, nil)
	return err
}

func (l line) receive() (m message, listener net.Listener, err error) {
	text, control := make([]byte, 16<<10), make([]byte, unix.CmsgSpace(4))
	n, controlBytes, _, _, err := l.ReadMsgUnix(text, control)
	if err != nil || n == 0 {
		return m, nil, errSilent
	}
	if err := json.Unmarshal(text[:n], &m); err != nil {
		return m, nil, err
	}
	if m.Error != "" {
		return m, nil, errors.New(m.Error)
	}
	controls, err := unix.ParseSocketControlMessage(control[:controlBytes])
	if err != nil || len(controls) == 0 {
		return m, nil, err
	}
	descriptors, err := unix.ParseUnixRights(&controls[0])
	if err != nil {
		return m, nil, err
	}
	listener, err = listenerAt(descriptors[0])
	return m, listener, err
}
