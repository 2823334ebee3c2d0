package doctor

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"github.com/clove/clove/internal/diagnose/child"
	"github.com/clove/clove/internal/driver"
)

var (
	probeJob  = child.NewJob("doctor-probe", probeLibraries)
	surveyJob = child.NewJob("doctor-survey", takeSurvey)
)

// An outcome is how far loading a library got.
type outcome int

const (
	loaded outcome = iota
	absent
	lacksDependency
	relative
	notDriver
	wrongMachine
	unloadable // for a reason that only the system's words tell
	died       // by a crash or a hang
)

// A probe is what one driver did, alone in a process.
type probe struct {
	// Tried is the library as it was named, and Path the file that this turned out to be.
	Tried, Path string
	Outcome     outcome
	// Detail is the missing dependency, or the system's words.
	Detail    string
	Platforms []platform
}

type platform struct {
	Name    string
	Devices int
	Status  int32 // of clGetDeviceIDs
}

func runProbe(ctx context.Context, libraries []string, patience time.Duration) (probe, error) {
	var p probe
	var words lastLine
	err := probeJob.Run(ctx, libraries, child.Options{Silence: patience, Stderr: &words}, func(latest probe) { p = latest })
	if death := causeOfDeath(err, &words); death != "" {
		return probe{Tried: p.Tried, Outcome: died, Detail: death}, nil
	}
	return p, err
}

// probeLibraries loads the first of the libraries that exists.
func probeLibraries(_ context.Context, libraries []string, send func(probe)) error {
	for _, library := range libraries {
		p := probe{Tried: library}
		send(p)
		path, tables, err := driver.OpenDriver(library)
		if err != nil {
			p.Outcome, p.Detail = classify(library, err)
		}
		p.Path = realPath(path)
		for _, t := range tables {
			const allTypes = 0xFFFFFFFF
			var n uint32
			status := int32(t.Call(driver.GetDeviceIDs, t.Platform, allTypes, 0, 0, uintptr(unsafe.Pointer(&n))))
			p.Platforms = append(p.Platforms, platform{t.Name(), int(n), status})
		}
		if send(p); p.Outcome != absent {
			break
		}
	}
	return nil
}

// realPath follows links, since the file at their end often has the version in its name.
func realPath(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil && path != "" {
		return target
	}
	return path
}

// classify reads the system's reason for not loading a library. The C library's words are
// in English, because a Go program never sets a locale.
func classify(library string, err error) (outcome, string) {
	const modNotFound, badFormat = syscall.Errno(126), syscall.Errno(193)
	words, windows := err.Error(), runtime.GOOS == "windows"
	_, statErr := os.Stat(library)
	there := filepath.IsAbs(library) && statErr == nil
	missing, isMissing := strings.CutSuffix(words, ": cannot open shared object file: No such file or directory")
	switch {
	case errors.Is(err, driver.ErrRelative):
		return relative, ""
	case errors.Is(err, driver.ErrNotDriver):
		return notDriver, "it has no clIcdGetPlatformIDsKHR"
	case strings.Contains(words, "invalid ELF header"), strings.Contains(words, "file too short"), strings.Contains(words, "cannot read file data"):
		return notDriver, "it is not a shared library"
	case isMissing && filepath.Base(missing) != filepath.Base(library):
		return lacksDependency, missing
	case windows && errors.Is(err, modNotFound) && there:
		return lacksDependency, "another DLL"
	case strings.Contains(words, "wrong ELF class"), isMissing && there, windows && errors.Is(err, badFormat):
		return wrongMachine, ""
	case isMissing, errors.Is(err, fs.ErrNotExist), windows && errors.Is(err, modNotFound):
		return absent, ""
	}
	return unloadable, words
}

// causeOfDeath describes a crash or a hang, and is empty for any other end.
func causeOfDeath(err error, words *lastLine) string {
	var crash *child.Crash
	var hang *child.Hang
	if !errors.As(err, &crash) && !errors.As(err, &hang) {
		return ""
	}
	if *words != "" {
		return err.Error() + ", after printing: " + string(*words)
	}
	return err.Error()
}

// lastLine keeps the start of the last line that was written to it.
type lastLine string

func (l *lastLine) Write(p []byte) (int, error) {
	if text := strings.TrimSpace(string(p)); text != "" {
		line := text[strings.LastIndexByte(text, '\n')+1:]
		*l = lastLine(line[:min(len(line), 300)])
	}
	return len(p), nil
}
