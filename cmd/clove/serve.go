package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strings"

	"github.com/clove/clove/internal/serve"
)

type serveCommand struct {
	Port  int    `default:"21000" help:"The first of the server's three ports."`
	Peer  []int  `placeholder:"PORT" help:"The first port of each server that comes after this one in the client's list."`
	Pocld string `default:"pocld" placeholder:"FILE" help:"The server of PoCL-Remote, if it is not on the PATH."`
}

func (*serveCommand) Help() string {
	return `Offers this machine's OpenCL devices through PoCL-Remote, on loopback only, and prints the
tunnel and the settings for the client. The server, pocld, runs any client's code, so it gets
a network namespace of its own, or is not started. It ends when this command does. Other
users of this machine can reach loopback too. This needs Linux.

Examples:

	clove serve
	clove serve --port 21000 --peer 21010`
}

func (c *serveCommand) Run(ctx context.Context, out console) error {
	config := serve.Config{Port: c.Port, Peers: c.Peer, Log: out.stderr}
	err := config.Check()
	if err != nil {
		return usagef("%w", err)
	}
	if config.Pocld, err = exec.LookPath(c.Pocld); err != nil {
		return fmt.Errorf("%w; install pocld, which is in conda-forge's pocl-remote for Linux, or give its path with --pocld", err)
	}
	serving, stop := context.WithCancel(ctx)
	defer stop()
	server, err := serve.Start(serving, config)
	if err != nil {
		return err
	}
	fmt.Fprintf(out.stderr, "pocld (process %d) serves on 127.0.0.1, ports %d to %d, until this command ends. Every user of this machine can run code through it.\n",
		server.Pid, c.Port, c.Port+serve.Ports-1)
	host, _ := os.Hostname() // the instructions have a word for none
	if _, err := fmt.Fprint(out.stdout, c.instructions(host)); err != nil {
		return err
	}
	if err := server.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}

var hostName = regexp.MustCompile(`^\w[\w.-]*$`)

// instructions is a script for the client's shell.
func (c *serveCommand) instructions(host string) string {
	if !hostName.MatchString(host) {
		host = "SERVER"
	}
	var tunnel, parameters strings.Builder
	for port := c.Port; port < c.Port+serve.Ports; port++ {
		fmt.Fprintf(&tunnel, " -L 127.0.0.1:%d:127.0.0.1:%[1]d", port)
	}
	for _, peer := range c.Peer {
		fmt.Fprintf(&tunnel, " -R 127.0.0.1:%d:127.0.0.1:%[1]d", peer+serve.Ports-1)
	}
	for i, port := range append([]int{c.Port}, c.Peer...) {
		fmt.Fprintf(&parameters, " POCL_REMOTE%d_PARAMETERS=127.0.0.1:%d/0", i, port)
	}
	return fmt.Sprintf(`# On the client, open the tunnel:
ssh -fN -o ExitOnForwardFailure=yes%s %s
# With conda-forge's pocl-remote there, set these. /0 is a server's first device.
export OCL_ICD_VENDORS="$CONDA_PREFIX/etc/OpenCL/vendors"
export POCL_DEVICES="remote%s"
export%s
`, &tunnel, host, strings.Repeat(" remote", len(c.Peer)), &parameters)
}
