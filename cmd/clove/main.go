// Clove computes with arrays on a GPU, a CPU driver or plain Go, and inspects the
// devices of a machine.
//
// Run "clove --help" for the commands. Results go to standard output; the chosen
// device, progress and errors go to standard error. The exit status is 0 on success,
// 1 on a failure and 2 on wrong usage.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"

	"github.com/alecthomas/kong"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/diagnose/child"
	"github.com/clove/clove/internal/serve"
)

// commands is the command line. Each subcommand is a struct in a file of its own, with
// a method Run that may take a [context.Context] and a [console], and a method Help
// that gives examples.
type commands struct {
	Version kong.VersionFlag `help:"Print the version."`

	Devices devicesCommand `cmd:"" help:"List the devices of this machine."`
	Check   checkCommand   `cmd:"" help:"Test the drivers against known answers."`
	Doctor  doctorCommand  `cmd:"" help:"Find out why there is no device, and how to mend it."`
	Eval    evalCommand    `cmd:"" help:"Compute a NumPy formula over files and numbers."`
	Run     runCommand     `cmd:"" help:"Run a kernel safely, and compare its results across devices."`
	Bench   benchCommand   `cmd:"" help:"Time a device on standard workloads."`
	Gen     genCommand     `cmd:"" help:"Translate Go functions into kernels."`
	Serve   serveCommand   `cmd:"" help:"Offer this machine's devices to another, through a tunnel."`
}

// console is where a subcommand writes: results to stdout, all else to stderr.
type console struct{ stdout, stderr io.Writer }

func (c console) printJSON(report any) error {
	encoder := json.NewEncoder(c.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(report)
}

// usageError is an error in the command line that only the subcommand can see.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

const (
	exitSuccess = 0
	exitFailure = 1
	exitUsage   = 2
)

const description = `Compute with arrays on a GPU, on a CPU driver, or in plain Go.

Examples:

	clove devices
	clove doctor
	clove eval 'sum(arange(1e6)**2)'
	clove eval -o z.npy '2*x + 3*y' x=x.npy y=y.npy`

func main() {
	serve.Keep()
	child.Serve()
	os.Exit(run(os.Args[1:], os.Stdout, os.Stderr))
}

// run is the whole program. It returns the exit status.
func run(args []string, stdout, stderr io.Writer) int {
	ctx, stop := signal.NotifyContext(context.Background(), stopSignals()...)
	defer stop()
	err := interruptible(ctx, func() error { return dispatch(ctx, args, console{stdout, stderr}) })
	switch {
	case err == nil:
		return exitSuccess
	case ctx.Err() != nil:
		briefly(func() { fmt.Fprintln(stderr, "clove: interrupted") })
		return exitFailure
	}
	stop() // nothing is left to tidy, and a signal must end a message that blocks on a pipe
	var usage usageError
	switch {
	case errors.As(err, &usage):
		fmt.Fprintf(stderr, "clove: %v\nRun \"clove --help\" or \"clove COMMAND --help\" for usage.\n", err)
		return exitUsage
	case errors.Is(err, cl.ErrNoDriver):
		fmt.Fprintf(stderr, "clove: %v\nRun \"clove doctor\" to find out why.\n", err)
	default:
		fmt.Fprintf(stderr, "clove: %v\n", err)
	}
	return exitFailure
}

func dispatch(ctx context.Context, args []string, out console) error {
	answered := false // by --help or --version
	parser, err := kong.New(new(commands),
		kong.Name("clove"), kong.Description(description), kong.Vars{"version": "clove " + version()},
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Writers(out.stdout, out.stderr), kong.Exit(func(int) { answered = true }),
		kong.BindTo(ctx, (*context.Context)(nil)), kong.Bind(out))
	if err != nil {
		return err
	}
	command, err := parser.Parse(shieldFormula(args))
	switch {
	case answered:
		return nil
	case err != nil:
		return usagef("%w", err)
	}
	return command.Run()
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
