package capture

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/clove/clove/cl"
)

// The limits of a launch.
const (
	// MaxBytes bounds the buffers and images of a launch together, and again their results.
	MaxBytes     = 4 << 30
	maxSource    = 32 << 20
	maxManifest  = 1 << 20
	maxArguments = 1024
)

// A Launch is all that it takes to run a kernel once. Its JSON form is the manifest of a
// capture file, so a change to the tags is a change of format.
type Launch struct {
	// Source has its macros and headers written in.
	Source string   `json:"-"`
	Kernel string   `json:"kernel"`
	Flags  []string `json:"flags,omitempty"`
	Global []int    `json:"global"`
	Local  []int    `json:"local,omitempty"`
	Offset []int    `json:"offset,omitempty"`
	// Device is where the arguments' results were computed.
	Device string `json:"device,omitempty"`
	Args   []Arg  `json:"arguments"`
}

// Kind is the sort of an argument.
type Kind string

// The kinds of argument.
const (
	Value   Kind = "value"
	Buffer  Kind = "buffer"
	Null    Kind = "null"
	Local   Kind = "local"
	Image   Kind = "image"
	Sampler Kind = "sampler"
)

// An Arg is an argument. Its Kind says which of the other fields count.
type Arg struct {
	Name string `json:"name"`
	Kind Kind   `json:"kind"`
	// Bytes is a value.
	Bytes hexBytes `json:"bytes,omitempty"`
	// Size is the bytes of local memory, or of the type that a buffer's parameter points to.
	Size int `json:"size,omitempty"`
	// Memory, unless zero, is equal for the buffers that lie in one allocation, each
	// Offset bytes into it, and for the arguments that are one image.
	Memory  int           `json:"memory,omitempty"`
	Offset  int           `json:"offset,omitempty"`
	Image   *ImageType    `json:"image,omitempty"`
	Sampler *SamplerModes `json:"sampler,omitempty"`
	// DataFile and ResultFile name the members of a capture file that hold Data and Result.
	DataFile   string `json:"data,omitempty"`
	ResultFile string `json:"result,omitempty"`
	// Data is a buffer or an image before the launch. Result, if not nil, is the same after it.
	Data   *Array `json:"-"`
	Result *Array `json:"-"`
}

func (a *Arg) holdsData() bool { return a.Kind == Buffer || a.Kind == Image }

func (l *Launch) workItems() cl.Range {
	return cl.Global(l.Global...).Local(l.Local...).Offset(l.Offset...)
}

var identifier = regexp.MustCompile(`^[\pL_$][\pL\pM\pN_$]*$`)

// CheckRange refuses a range that no device could run.
func (l *Launch) CheckRange() error {
	switch dims := len(l.Global); {
	case dims < 1 || dims > 3 || slices.Min(l.Global) < 0:
		return fmt.Errorf("the global size %v must be one to three numbers, none negative", l.Global)
	case len(l.Local) > 0 && (len(l.Local) != dims || slices.Min(l.Local) < 1):
		return fmt.Errorf("the local size %v must have a positive number for each dimension of the global size %v", l.Local, l.Global)
	case len(l.Offset) > 0 && (len(l.Offset) != dims || slices.Min(l.Offset) < 0):
		return fmt.Errorf("the offset %v must have a number, not negative, for each dimension of the global size %v", l.Offset, l.Global)
	}
	return nil
}

// validate checks all that can be checked without a driver.
func (l *Launch) validate() error {
	switch {
	case len(l.Source) > maxSource:
		return fmt.Errorf("the source has %d bytes, more than the limit of %d", len(l.Source), maxSource)
	case len(l.Args) > maxArguments:
		return fmt.Errorf("there are %d arguments, more than the limit of %d", len(l.Args), maxArguments)
	case !identifier.MatchString(l.Kernel):
		return fmt.Errorf("%q is not the name of a kernel", l.Kernel)
	}
	if err := l.CheckRange(); err != nil {
		return err
	}
	total := 0
	for i := range l.Args {
		a := &l.Args[i]
		if !identifier.MatchString(a.Name) || slices.ContainsFunc(l.Args[:i], func(b Arg) bool { return b.Name == a.Name }) {
			return fmt.Errorf("argument %d: %q is no name, or that of another argument", i+1, a.Name)
		}
		if err := a.validate(); err != nil {
			return fmt.Errorf("argument %s: %w", a.Name, err)
		}
		if a.Data != nil {
			total += len(a.Data.Bytes)
		}
	}
	if total > MaxBytes {
		return errTooLarge
	}
	for _, group := range l.allocations() {
		first := &l.Args[group[0]]
		for _, i := range group {
			a := &l.Args[i]
			if a.Kind != first.Kind || a.Kind == Image && (*a.Image != *first.Image || !a.Data.sameForm(first.Data)) {
				return fmt.Errorf("arguments %s and %s cannot share memory", first.Name, a.Name)
			}
			if a.Offset < 0 || a.Offset > total-len(a.Data.Bytes) || a.Offset != 0 && (a.Kind == Image || a.Memory == 0) {
				return fmt.Errorf("argument %s: it cannot start at byte %d of its memory", a.Name, a.Offset)
			}
		}
	}
	return nil
}

var errTooLarge = fmt.Errorf("the buffers and images have more than the limit of %d GiB together", MaxBytes>>30)

func (a *Arg) validate() error {
	switch {
	case a.holdsData() && a.Data == nil:
		return fmt.Errorf("the %s has no data", a.Kind)
	case !a.holdsData() && (a.Data != nil || a.Result != nil):
		return errors.New("only a buffer or an image has data")
	case a.Result != nil && !a.Result.sameForm(a.Data):
		return fmt.Errorf("the data is %s, and the result %s", a.Data, a.Result)
	case a.Size < 0 || a.Size > MaxBytes || a.Kind == Local && a.Size == 0:
		return fmt.Errorf("%d is not a size", a.Size)
	case a.Kind == Value && len(a.Bytes) == 0:
		return errors.New("the value has no bytes")
	}
	var err error
	switch a.Kind {
	case Value, Buffer, Null, Local:
	case Image:
		_, _, err = a.Image.layout(a.Data)
	case Sampler:
		_, err = a.Sampler.info()
	default:
		err = fmt.Errorf("%q is not a kind of argument", a.Kind)
	}
	return err
}

// allocations groups the indices of the buffers and images by the memory that they lie in.
func (l *Launch) allocations() [][]int {
	var groups [][]int
	shared := map[int]int{}
	for i := range l.Args {
		a := &l.Args[i]
		if !a.holdsData() {
			continue
		}
		if g, ok := shared[a.Memory]; ok && a.Memory != 0 {
			groups[g] = append(groups[g], i)
			continue
		}
		shared[a.Memory] = len(groups)
		groups = append(groups, []int{i})
	}
	return groups
}

// results has each argument's Result.
func (l *Launch) results() []*Array {
	list := make([]*Array, len(l.Args))
	for i := range l.Args {
		list[i] = l.Args[i].Result
	}
	return list
}

// WithResults returns the launch with what a device made of each argument, or with no
// results if the list is nil.
func (l *Launch) WithResults(device string, results []*Array) *Launch {
	with := *l
	with.Device, with.Args = device, slices.Clone(l.Args)
	for i := range with.Args {
		with.Args[i].Result = nil
		if results != nil {
			with.Args[i].Result = results[i]
		}
	}
	return &with
}

// writable reports whether a kernel may change the memory that it gets for a parameter.
func writable(p cl.Param) bool {
	if p.Access == cl.AccessWriteOnly || p.Access == cl.AccessReadWrite {
		return true
	}
	return p.Access != cl.AccessReadOnly && p.Space == cl.GlobalSpace && p.Qualifiers&cl.QualifierConst == 0
}

// DeviceName names a device with its driver, since two drivers may serve one processor.
func DeviceName(d *cl.Device) string {
	return fmt.Sprintf("%s (%s %s)", d.Info().Name, d.Traits().Family, d.Traits().DriverVersion)
}
