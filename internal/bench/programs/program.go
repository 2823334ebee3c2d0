// Package programs times whole NumPy programs, which scripts/peers/programs.py gives to other
// libraries too.
//
// A program is the file SET/NAME.py:
//
//	# One line that says what it computes.
//	# kind: stencils
//	# bound: loop
//	# gpu: n=128, steps=500
//	# cpu: n=128, steps=500
//	# tiny: n=10, steps=4
//
//	u = noise(1, (n, n))
//
//	# program
//	for _ in range(steps):
//	    u[1:] -= 0.1 * u[:-1]
//	u, u.sum()
//
// The line "bound" marks a program whose time goes to the loop itself. The next three give the
// integers for each [Size]. Then come the inputs, which are not timed: each line assigns one array,
// and noise.py makes float32 numbers in [0, 1) that are the same in every library. The rest is
// timed, and ends in its results.
package programs

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/nd"
)

//go:embed */*.py
var files embed.FS

//go:embed noise.py
var noise string

// Size names one of a program's sets of lengths.
type Size string

// The sizes suit a large GPU, a CPU, and a test.
const (
	GPU  Size = "gpu"
	CPU  Size = "cpu"
	Tiny Size = "tiny"
)

// DefaultSize is the size that suits a device.
func DefaultSize(dev *nd.Device) Size {
	const room = 16 << 30
	if q, err := dev.Queue(); err == nil && q.Device().Traits().Kind == cl.GPU && dev.Stats().Limit >= room {
		return GPU
	}
	return CPU
}

// Program is one text, with its inputs.
type Program struct {
	Name, Set, Kind string
	// About says what it computes.
	About string
	// LoopBound says that its time goes to the loop itself: its arrays are small, and its steps many.
	LoopBound bool

	// digest tells the results of one version of the file from another's.
	digest       string
	lengths      map[Size]map[string]int
	inputs, text string
}

// NameError reports a pattern that is malformed, or that no program matches.
type NameError struct{ error }

// Choose returns the programs whose whole name, set or kind matches one of the regular
// expressions, or with none, all programs.
func Choose(patterns []string) ([]Program, error) {
	all, err := load(files)
	if err != nil || len(patterns) == 0 {
		return all, err
	}
	chosen := map[string]bool{}
	for _, pattern := range patterns {
		whole, err := regexp.Compile("^(?:" + pattern + ")$")
		if err != nil {
			return nil, NameError{fmt.Errorf("%q is neither a program's name nor a regular expression", pattern)}
		}
		found := false
		for _, p := range all {
			if slices.ContainsFunc([]string{p.Name, p.Set, p.Kind}, whole.MatchString) {
				chosen[p.Name], found = true, true
			}
		}
		if !found {
			return nil, NameError{fmt.Errorf("no program, set or kind matches %q; --list prints them", pattern)}
		}
	}
	return slices.DeleteFunc(all, func(p Program) bool { return !chosen[p.Name] }), nil
}

func load(folder fs.FS) (all []Program, err error) {
	names, err := fs.Glob(folder, "*/*.py")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		source, err := fs.ReadFile(folder, name)
		if err != nil {
			return nil, err
		}
		p, err := parse(name, strings.ReplaceAll(string(source), "\r\n", "\n"))
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		if slices.ContainsFunc(all, func(other Program) bool { return other.Name == p.Name }) {
			return nil, fmt.Errorf("%s: another set has a program of that name", name)
		}
		all = append(all, p)
	}
	return all, nil
}

var (
	headerLine = regexp.MustCompile(`(?m)^# (\w+): (.*)$`)
	inputLine  = regexp.MustCompile(`(?m)^(\w+) = `)
)

func parse(file, source string) (Program, error) {
	about, rest, _ := strings.Cut(source, "\n")
	p := Program{
		Name: strings.TrimSuffix(path.Base(file), ".py"), Set: path.Dir(file), About: strings.TrimPrefix(about, "# "),
		digest: fmt.Sprintf("%.6x", sha256.Sum256([]byte(rest))), lengths: map[Size]map[string]int{},
	}
	var found bool
	if p.inputs, p.text, found = strings.Cut(rest, "\n# program\n"); !found {
		return p, fmt.Errorf("there is no line %q", "# program")
	}
	header := map[string]string{}
	for _, line := range headerLine.FindAllStringSubmatch(p.inputs, -1) {
		header[line[1]] = line[2]
	}
	p.Kind, p.LoopBound = header["kind"], header["bound"] == "loop"
	for _, size := range []Size{GPU, CPU, Tiny} {
		p.lengths[size] = map[string]int{}
		for item := range strings.SplitSeq(header[string(size)], ", ") {
			name, digits, _ := strings.Cut(item, "=")
			n, err := strconv.Atoi(digits)
			if err != nil {
				return p, fmt.Errorf("it needs a line such as \"# %s: n=100, m=3\"", size)
			}
			p.lengths[size][name] = n
		}
	}
	return p, nil
}

func (p Program) inputNames() (names []string) {
	for _, line := range inputLine.FindAllStringSubmatch(p.inputs, -1) {
		names = append(names, line[1])
	}
	return names
}
