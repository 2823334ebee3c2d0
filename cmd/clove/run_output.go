package main

import (
	"archive/zip"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/clove/clove/internal/diagnose/capture"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/npy"
	"github.com/clove/clove/raster"
)

// A runTarget is a file for an output, or for all outputs if it has no name.
type runTarget struct{ name, path string }

// targets reads the -o flags, and returns them with all the files that the command line names.
func (c *runCommand) targets(variables []variable, out console) ([]runTarget, fileUse, error) {
	var targets []runTarget
	use := fileUse{inputs: []string{c.File}, outputs: []string{c.Capture, c.Trace}, printed: []io.Writer{out.stdout, out.stderr}}
	for _, text := range c.Output {
		t := runTarget{path: text}
		if parts := variablePattern.FindStringSubmatch(text); parts != nil {
			t = runTarget{parts[1], parts[2]}
		}
		if !slices.Contains([]string{".npy", ".npz", ".png"}, extension(t.path)) {
			return nil, use, usagef("-o %s: the name must end in .npy, .npz or .png", text)
		}
		targets, use.outputs = append(targets, t), append(use.outputs, t.path)
	}
	for _, v := range variables {
		use.inputs = append(use.inputs, dataFile(strings.TrimSpace(v.source)))
	}
	if err := use.check(); err != nil {
		return nil, use, err
	}
	if _, err := os.Stat(c.Capture); err == nil {
		if captured, _ := isCapture(c.Capture); !captured || isOtherArchive(c.Capture) {
			return nil, use, usagef("--capture %s: the file exists, and is not a captured launch", c.Capture)
		}
	}
	return targets, use, nil
}

// isOtherArchive reports whether a file is a zip archive that holds no launch, as an .npz file is.
func isOtherArchive(path string) bool {
	archive, err := zip.OpenReader(path)
	if err != nil {
		return false
	}
	defer archive.Close()
	return !capture.IsLaunch(&archive.Reader)
}

var (
	sourceFileLine = regexp.MustCompile(`(?m)^#line 1 "(.+)"$`)
	// In such a line, an underscore may stand for a character that compilers cannot print.
	sourceFileGlob = strings.NewReplacer("[", "[[]", "*", "[*]", "_", "[_?\"\\\\\x01-\x1f]")
)

// sourceFiles lists the files that were written into a source: the kernel's, and its headers.
func sourceFiles(source string) (paths []string) {
	for _, line := range sourceFileLine.FindAllStringSubmatch(source, -1) {
		matches, _ := filepath.Glob(sourceFileGlob.Replace(line[1])) // the plain name covers a bad pattern
		paths = append(append(paths, line[1]), matches...)
	}
	return paths
}

// checkTargets checks, before the launch, what could not be checked without the kernel.
func (r *kernelRun) checkTargets(use fileUse) error {
	use.inputs = sourceFiles(r.launch.Source)
	if err := use.check(); err != nil {
		return err
	}
	var names []string
	for i, a := range r.launch.Args {
		if a.Data != nil && (r.params == nil || r.params[i].Writable()) {
			names = append(names, a.Name)
		}
	}
	for _, t := range r.saves {
		if t.name != "" && !slices.Contains(names, t.name) {
			return usagef("-o %s=%s: kernel %s can write only: %s", t.name, t.path, r.launch.Kernel, strings.Join(names, ", "))
		}
	}
	return nil
}

// A runOutput is what a kernel left in one argument.
type runOutput struct {
	Name  string `json:"name"`
	DType string `json:"dtype"`
	Shape []int  `json:"shape"`
	// Changed is false if the launch left it as it was.
	Changed bool           `json:"changed"`
	Files   []string       `json:"files,omitempty"`
	Values  *capture.Array `json:"values,omitempty"`

	array *nd.Array
	image bool
}

// outputs returns a run's results in the shapes in which they were given.
func (r *kernelRun) outputs(ctx context.Context, run *capture.Run) ([]*runOutput, error) {
	list := []*runOutput{}
	for i, result := range run.Results {
		if result == nil {
			continue
		}
		arg := r.launch.Args[i]
		o := &runOutput{Name: arg.Name, Changed: !slices.Equal(result.Bytes, arg.Data.Bytes), image: arg.Kind == capture.Image}
		var err error
		switch o.array, err = r.asGiven(arg.Name, result).Upload(ctx, r.host); {
		case err != nil:
		case r.trimmed[arg.Name]:
			o.array, err = nd.Eval(ctx, r.host, o.array.Slice("..., :3"))
		case o.image && result.Shape[len(result.Shape)-1] == 1:
			o.array, err = nd.Eval(ctx, r.host, o.array.Slice("..., 0"))
		}
		if err != nil {
			return nil, err
		}
		o.DType, o.Shape = o.array.DType().String(), append([]int{}, o.array.Shape()...)
		list = append(list, o)
	}
	return list, nil
}

func (r *kernelRun) save(ctx context.Context, t runTarget, outputs []*runOutput) error {
	chosen := slices.DeleteFunc(slices.Clone(outputs), func(o *runOutput) bool { return t.name != "" && o.Name != t.name })
	format := extension(t.path)
	if format != ".npz" && len(chosen) > 1 { // inputs that lack const are no outputs
		if changed := slices.DeleteFunc(slices.Clone(chosen), func(o *runOutput) bool { return !o.Changed }); len(changed) == 1 {
			chosen = changed
		}
	}
	members, names := map[string]nd.Value{}, make([]string, len(chosen))
	for i, o := range chosen {
		members[o.Name], names[i] = o.array, o.Name+", "+summary(o.array)
	}
	var err error
	switch {
	case len(chosen) == 0:
		err = usagef("-o %s: kernel %s has no such output", t.path, r.launch.Kernel)
	case format == ".npz" && t.name != "":
		err = npy.UpdateArchive(ctx, r.host, t.path, members)
	case format == ".npz":
		err = npy.SaveArchive(ctx, r.host, t.path, members)
	case len(chosen) > 1:
		err = usagef("-o %s: there are %d outputs; choose one, as in -o %s=%[1]s, or save all as .npz", t.path, len(chosen), chosen[0].Name)
	case format == ".npy":
		err = npy.Save(ctx, r.host, t.path, chosen[0].array)
	case chosen[0].image && chosen[0].array.DType().Kind() == 'f': // an image's floats run from 0 to 1
		levels := nd.Rint(nd.Mul(nd.Clip(chosen[0].array.AsType(nd.Float32), 0, 1), 255))
		err = raster.Save(ctx, r.host, t.path, levels.AsType(nd.Uint8))
	default:
		err = raster.Save(ctx, r.host, t.path, chosen[0].array)
	}
	if err != nil {
		return err
	}
	for _, o := range chosen {
		o.Files = append(o.Files, t.path)
	}
	fmt.Fprintf(r.out.stderr, "wrote %s: %s\n", t.path, strings.Join(names, "; "))
	return nil
}
