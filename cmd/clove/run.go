package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/diagnose/capture"
	"github.com/clove/clove/nd"
)

type runCommand struct {
	Device []string `sep:"none" placeholder:"SEL|all" help:"gpu, cpu, platform:device, part of a name, or all. Give several to compare them."`
	Kernel string   `placeholder:"NAME" help:"The kernel, if the file has several."`
	Global string   `placeholder:"N[,M]" help:"The global size. Like the next two, it may be a formula of the arguments."`
	Local  string   `placeholder:"N[,M]" help:"The size of a work-group."`
	Offset string   `placeholder:"N[,M]" help:"The first global ID."`

	Define  []string          `short:"D" sep:"none" placeholder:"NAME[=VALUE]" help:"Define a macro."`
	Include []string          `short:"I" sep:"none" placeholder:"DIR" help:"Look for headers here too."`
	Options []string          `sep:"none" placeholder:"FLAGS" help:"Flags for the compiler, as in --options=-cl-fast-relaxed-math."`
	Channel map[string]string `placeholder:"ARG=TYPE" help:"The channel type of an image, such as unorm8, uint8 or float."`
	Seed    uint64            `placeholder:"N" help:"The seed of uniform, normal and the other random functions."`

	Output  []string `short:"o" sep:"none" placeholder:"[ARG=]FILE" help:"Save an output as .npy or .png, or all of them as .npz, instead of printing."`
	Capture string   `placeholder:"FILE" help:"Save the launch and its results, to replay elsewhere."`
	JSON    bool     `help:"Print the report as JSON."`

	Repeat  int           `default:"3" placeholder:"N" help:"Launches on each device (3)."`
	Timeout time.Duration `default:"1m" placeholder:"TIME" help:"The limit on each build and each launch (1m)."`
	ULP     uint64        `placeholder:"N" help:"Accept floats that are up to N units in the last place apart."`
	Atol    float64       `placeholder:"X" help:"Accept numbers that differ by up to X."`
	Rtol    float64       `placeholder:"X" help:"Accept numbers that differ by up to X times the reference, plus --atol."`
	profileFlags

	File      string   `arg:"" help:"A file of OpenCL C, or a captured launch."`
	Arguments []string `arg:"" optional:"" name:"arg=value" sep:"none" help:"A number, a formula, a .npy file or an image, for each parameter by name."`
}

func (*runCommand) Help() string {
	return `Examples:

	clove run saxpy.cl --global 8 a=2 'x=arange(8)' 'y=ones(8)'
	clove run saxpy.cl --device all --ulp 2 --global x.size a=0.1 x=x.npy 'y=zeros_like(x)'
	clove run blur.cl --global 640,480 src=in.png 'dst=zeros_like(src)' -o dst=out.png
	clove run --device all launch.clove

A local pointer takes a number of elements; a vector 1,2,3,4; a struct '{1.5, .n = 2}'; a
sampler words such as linear,repeat,normalized; a pointer also null, or @ARG for another's memory.`
}

func (c *runCommand) Run(ctx context.Context, out console) error {
	variables, err := parseVariables(c.Arguments)
	if err != nil {
		return err
	}
	if c.Repeat < 1 || c.Timeout <= 0 || !(c.Atol >= 0 && c.Rtol >= 0) {
		return usagef("--repeat and --timeout must be positive, and --atol and --rtol cannot be negative")
	}
	targets, use, err := c.targets(variables, out)
	if err != nil {
		return err
	}
	host, err := nd.Open("host")
	if err != nil {
		return err
	}
	defer host.Close()
	r := &kernelRun{runCommand: c, out: out, host: host, saves: targets, trimmed: map[string]bool{}}
	if err := r.load(ctx, variables); err != nil {
		return err
	}
	if err := r.checkTargets(use); err != nil {
		return err
	}
	if c.Capture != "" { // now, so that a launch which takes the machine down is not lost
		if err := r.launch.Save(ctx, c.Capture); err != nil {
			return err
		}
	}
	options := c.options(out)
	options.Done = r.announce
	if r.runs, err = capture.Replay(ctx, r.devices, r.launch, options); err != nil {
		return err
	}
	return r.conclude(ctx)
}

// A kernelRun is one use of the command.
type kernelRun struct {
	*runCommand
	out     console
	host    *nd.Device
	devices []*cl.Device
	launch  *capture.Launch
	// params is nil for a captured launch.
	params []capture.Param
	// trimmed has the buffers of three-lane vectors that were given without their padding.
	trimmed map[string]bool
	// packed has the records that were given in another layout than the device's.
	packed map[string]packedRecords
	saves  []runTarget
	runs   []*capture.Run
}

func (c *runCommand) options(out console) capture.Options {
	return capture.Options{
		Repeats: c.Repeat, Timeout: c.Timeout, Stderr: out.stderr,
		Tolerance: capture.Tolerance{ULP: c.ULP, ATol: c.Atol, RTol: c.Rtol},
	}
}

func (c *runCommand) chooseDevices() ([]*cl.Device, error) {
	selectors := c.Device
	if len(selectors) == 0 {
		selectors = []string{os.Getenv("CLOVE_DEVICE")}
	}
	var chosen []*cl.Device
	for _, selector := range selectors {
		matches := make([]*cl.Device, 1)
		var err error
		switch strings.ToLower(strings.TrimSpace(selector)) {
		case "all":
			matches, err = cl.Devices()
			if best, err := cl.SelectDevice(""); err == nil { // the others are compared with it
				matches = append([]*cl.Device{best}, matches...)
			}
		case "host":
			err = errors.New("the host engine cannot run OpenCL C; choose a driver's device with --device, as \"clove devices\" lists them")
		default:
			matches[0], err = cl.SelectDevice(selector)
		}
		if err != nil {
			return nil, err
		}
		for _, d := range matches {
			if !slices.Contains(chosen, d) {
				chosen = append(chosen, d)
			}
		}
	}
	return chosen, nil
}

// isCapture tells a captured launch, which is a zip archive, from source.
func isCapture(path string) (bool, error) {
	// Child processes open it again, and their standard input is not this one's.
	if info, err := os.Stat(path); path == "/dev/stdin" || err == nil && !info.Mode().IsRegular() {
		return false, fmt.Errorf("%s must be an ordinary file, not a folder, a pipe or standard input", path)
	}
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 4))
	return string(start) == "PK\x03\x04" || extension(path) == ".clove", err
}

// load chooses the devices and makes the launch.
func (r *kernelRun) load(ctx context.Context, variables []variable) error {
	captured, err := isCapture(r.File)
	switch {
	case err != nil:
		return err
	case captured && (r.Kernel+r.Global+r.Local+r.Offset != "" || len(variables)+len(r.Define)+len(r.Include)+len(r.Options)+len(r.Channel) > 0):
		return usagef("%s is a captured launch, which has its own kernel, options, range and arguments", r.File)
	case captured:
		if r.launch, err = capture.Load(ctx, r.File); err != nil {
			return err
		}
	case r.Global == "":
		return usagef("--global is needed: the number of work-items, as in --global 1024 or --global 640,480")
	}
	if r.devices, err = r.chooseDevices(); err != nil {
		return err
	}
	if r.Trace != "" && len(r.devices) > 1 {
		return usagef("--trace takes one device, and there are %d", len(r.devices))
	}
	if captured {
		return nil
	}

	question := capture.Question{
		Path: r.File, Kernel: r.Kernel, Defines: r.Define, IncludeDirs: r.Include, Flags: r.Options, Initializers: map[string]string{},
	}
	for _, v := range variables {
		if text := strings.TrimSpace(v.source); strings.HasPrefix(text, "{") {
			question.Initializers[v.name] = text
		}
	}
	d, err := capture.Describe(ctx, r.devices, question, r.options(r.out))
	switch {
	case err != nil:
		return err
	case len(d.Kernels) == 0:
		return fmt.Errorf("%s has no kernel", r.File)
	case d.Kernel == "" && r.Kernel != "":
		return usagef("%s has no kernel %q; it has %s", r.File, r.Kernel, strings.Join(d.Kernels, ", "))
	case d.Kernel == "":
		return usagef("%s has several kernels; choose with --kernel: %s", r.File, strings.Join(d.Kernels, ", "))
	}
	r.params, r.launch = d.Params, &capture.Launch{Source: d.Source, Flags: d.Flags, Kernel: d.Kernel}
	return r.bindArguments(ctx, variables)
}
