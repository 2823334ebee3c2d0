package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/clove/clove/cl"
)

type devicesCommand struct {
	Verbose bool `short:"v" help:"Show every property, under its name in OpenCL."`
	JSON    bool `help:"Print JSON."`
}

func (*devicesCommand) Help() string {
	return `The first column is a selector for --device and CLOVE_DEVICE. A star marks the
device that is used when neither is given.

Examples:

	clove devices
	clove devices -v --json`
}

// A listedDevice is one entry of the list, and of its JSON.
type listedDevice struct {
	Selector     string `json:"selector"`
	Default      bool   `json:"default"`
	Name         string `json:"name"`
	Kind         string `json:"kind"`
	Driver       string `json:"driver"`
	ComputeUnits int    `json:"compute_units"`
	MemoryBytes  int64  `json:"memory_bytes,omitempty"`
	Float64      bool   `json:"float64"`
	// Properties are given only with -v.
	Properties properties `json:"properties,omitempty"`
}

func (c *devicesCommand) Run(out console) error {
	list, err := c.list(out.stderr)
	if err != nil {
		return err
	}
	if c.JSON {
		encoder := json.NewEncoder(out.stdout)
		encoder.SetIndent("", "  ")
		return encoder.Encode(list)
	}
	w := tabwriter.NewWriter(out.stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(w, "DEVICE\tNAME\tKIND\tUNITS\tMEMORY\tFLOAT64\tDRIVER")
	for _, d := range list {
		star, memory, double := "", "-", "no"
		if d.Default {
			star = " *"
		}
		if d.MemoryBytes > 0 {
			memory = fmt.Sprintf("%.1f GiB", float64(d.MemoryBytes)/(1<<30))
		}
		if d.Float64 {
			double = "yes"
		}
		fmt.Fprintf(w, "%s%s\t%s\t%s\t%d\t%s\t%s\t%s\n", d.Selector, star, d.Name, d.Kind, d.ComputeUnits, memory, double, d.Driver)
	}
	for _, d := range list {
		if len(d.Properties) > 0 {
			fmt.Fprintf(w, "\n%s %s\n", d.Selector, d.Name)
		}
		for _, p := range d.Properties {
			fmt.Fprintf(w, "  %s\t%s\n", p.name, p.text())
		}
	}
	return w.Flush()
}

// list returns the OpenCL devices and then the host, and writes to notes why a
// driver is missing or cannot be used.
func (c *devicesCommand) list(notes io.Writer) ([]listedDevice, error) {
	platforms, err := cl.Platforms()
	if errors.Is(err, cl.ErrNoDriver) {
		fmt.Fprintln(notes, err)
	} else if err != nil {
		return nil, err
	}
	best, _ := cl.SelectDevice("") // with none, the host is the default
	var list []listedDevice
	for i, p := range platforms {
		devices, err := p.Devices()
		if err != nil {
			fmt.Fprintf(notes, "platform %d, %s: %v\n", i, p, err)
		}
		for j, d := range devices {
			entry := c.describe(d)
			entry.Selector, entry.Default = fmt.Sprintf("%d:%d", i, j), d == best
			list = append(list, entry)
		}
	}
	return append(list, listedDevice{Selector: "host", Default: best == nil, Name: "Go on " + runtime.GOOS + "/" + runtime.GOARCH,
		Kind: "host", Driver: "none needed", ComputeUnits: runtime.GOMAXPROCS(0), Float64: true}), nil
}

func (c *devicesCommand) describe(d *cl.Device) listedDevice {
	info, traits := d.Info(), d.Traits()
	entry := listedDevice{Name: info.Name, Kind: strings.ToLower(traits.Kind.String()),
		Driver:       fmt.Sprintf("%s %s, OpenCL %d.%d", traits.Family, traits.DriverVersion, info.NumericVersion.Major, info.NumericVersion.Minor),
		ComputeUnits: info.MaxComputeUnits, MemoryBytes: info.GlobalMemSize, Float64: traits.Float64}
	if traits.Family == cl.UnknownFamily {
		entry.Driver = d.Platform().String() + ", " + info.Version
	}
	if traits.Simulator {
		entry.Kind = "simulator"
	}
	if c.Verbose {
		for _, fields := range []any{traits, d.Platform().Info(), info} {
			entry.Properties = entry.Properties.with(reflect.ValueOf(fields), d)
		}
	}
	return entry
}

// A property is a number, a bool, a string, or a list of these.
type property struct {
	name  string
	value any
}

func (p property) text() string {
	if list, ok := p.value.([]any); ok {
		return strings.TrimSuffix(fmt.Sprintln(list...), "\n")
	}
	return fmt.Sprint(p.value)
}

type properties []property

// with adds the fields of one of cl's structs, under the names in their tags. It
// leaves out those that the device's version or extensions do not provide.
func (list properties) with(fields reflect.Value, d *cl.Device) properties {
	provided := func(needs string) bool {
		return d.HasExtension(needs) || !strings.HasPrefix(needs, "cl_") && d.Info().NumericVersion.String() >= needs
	}
	for field, value := range fields.Fields() {
		tag := strings.Split(field.Tag.Get("cl"), ",")
		switch {
		case value.Kind() == reflect.Pointer:
			if !value.IsNil() {
				list = list.with(value.Elem(), d)
			}
		case tag[0] == "":
			list = append(list, property{field.Name, plainValue(value)})
		case len(tag) < 3 || !value.IsZero() || slices.ContainsFunc(strings.Split(tag[2], "|"), provided):
			list = append(list, property{tag[0], plainValue(value)})
		}
	}
	return list
}

func plainValue(v reflect.Value) any {
	if s, ok := v.Interface().(fmt.Stringer); ok {
		return s.String()
	}
	if v.Kind() != reflect.Slice {
		return v.Interface()
	}
	items := []any{}
	for _, item := range v.Seq2() {
		items = append(items, plainValue(item))
	}
	return items
}

// MarshalJSON writes an object.
func (list properties) MarshalJSON() ([]byte, error) {
	object := map[string]any{}
	for _, p := range list {
		object[p.name] = p.value
	}
	return json.Marshal(object)
}
