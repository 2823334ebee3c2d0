package main

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestServeNamesWhatIsWrongWithItsFlags(t *testing.T) {
	absent := filepath.Join(t.TempDir(), "absent")
	for _, test := range []struct {
		flags, want string
		status      int
	}{
		{"--port 0", "0 is not from 1024 to 65533", 2},
		{"--port 65534", "65534 is not from", 2},
		{"--peer 70000", "70000 is not from", 2},
		{"--peer 20998", "20998 and 21000 overlap", 2},
		{"--peer 21010,21010", "21010 and 21010 overlap", 2},
		{"--peer 21003", "pocl-remote", 1},
	} {
		got := clove(append([]string{"serve", "--pocld", absent}, strings.Fields(test.flags)...)...)
		if got.status != test.status || got.stdout != "" || !strings.Contains(got.stderr, test.want) {
			t.Errorf("%s: got %+v, want status %d and %q", test.flags, got, test.status, test.want)
		}
	}
}

func TestServePrintsATunnelBetweenLoopbacks(t *testing.T) {
	c := serveCommand{Port: 3000, Peer: []int{4000}}
	const forwards = " -L 127.0.0.1:3000:127.0.0.1:3000 -L 127.0.0.1:3001:127.0.0.1:3001 -L 127.0.0.1:3002:127.0.0.1:3002 -R 127.0.0.1:4002:127.0.0.1:4002 "
	for host, want := range map[string]string{"alpha.example": "alpha.example", "": "SERVER", "-v": "SERVER", "a b": "SERVER"} {
		if got := c.instructions(host); !strings.Contains(got, forwards+want+"\n") {
			t.Errorf("%q gives\n%s", host, got)
		}
	}
}
