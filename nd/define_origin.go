package nd

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os/exec"
	"reflect"
	"runtime/debug"
	"strings"
	"sync"

	"github.com/clove/clove/internal/gogen/stamp"
)

// ErrStale is the cause of an error from a generated function whose Go source has
// changed since. A device and the host would compute different things.
var ErrStale = errors.New(`generated code is stale; run "go generate"`)

// Origin is the Go source that "clove gen" translated. Only generated code needs it.
type Origin struct {
	// decls reads the source once, when one of its functions is first used.
	decls func() (declarations, error)
}

// declarations are indexed by their fingerprints.
type declarations map[string]stamp.Decl

// NewOrigin returns the origin of a package's generated functions. The files are
// the source as it was compiled. Each stamp is the fingerprint of a declaration
// as it was translated, a space, and its name.
func NewOrigin(files fs.FS, stamps ...string) *Origin {
	return new(Origin).and(func(decls declarations) error { return decls.read(files, stamps) })
}

// Import returns o with what was translated from another package. The files and
// stamps are as for [NewOrigin]. If the package came from a published module, module
// is its "path@version", and the files are needed only if the program has another.
func (o *Origin) Import(path, module string, files fs.FS, stamps ...string) *Origin {
	return o.and(func(decls declarations) error {
		linked := ""
		if module != "" {
			if linked = linkedModule(path); linked == module || linked == "" {
				return nil
			}
		}
		switch err := decls.read(files, stamps); {
		case err == nil:
			return nil
		case module != "":
			return fmt.Errorf("package %s was translated from %s, and the program has %s: %w", path, module, linked, ErrStale)
		default:
			return fmt.Errorf("package %s: %w", path, err)
		}
	})
}

// Table returns o with a pointer to a table, which must still hold the values that were
// translated. The stamp is their fingerprint, a space, and the table's name.
func (o *Origin) Table(table any, valueStamp string) *Origin {
	return o.and(func(declarations) error {
		if sum, name, _ := strings.Cut(valueStamp, " "); stamp.Table(reflect.Indirect(reflect.ValueOf(table))) != sum {
			return fmt.Errorf("the program has changed the table %s, which a device cannot see (pass it as an argument), or %w", name, ErrStale)
		}
		return nil
	})
}

// and returns an origin that makes one more check, if o passes its own.
func (o *Origin) and(check func(declarations) error) *Origin {
	return &Origin{sync.OnceValues(func() (declarations, error) {
		decls := declarations{}
		if o != nil && o.decls != nil {
			earlier, err := o.decls()
			if err != nil {
				return nil, err
			}
			maps.Copy(decls, earlier)
		}
		return decls, check(decls)
	})}
}

// read adds the declarations of one package's files, which must have all the stamps.
func (d declarations) read(files fs.FS, stamps []string) error {
	if files == nil {
		return errors.New("its origin has no files")
	}
	entries, err := fs.ReadDir(files, ".")
	if err != nil {
		return err
	}
	if len(entries) == 0 && len(stamps) > 0 {
		return fmt.Errorf("it lacks the file %s: %w", stamp.SourceFile, ErrStale)
	}
	own := declarations{}
	for _, entry := range entries {
		source, err := fs.ReadFile(files, entry.Name())
		if err != nil {
			return err
		}
		for _, decl := range stamp.Scan(entry.Name(), source) {
			own[decl.Sum] = decl
		}
	}
	for _, s := range stamps {
		sum, name, _ := strings.Cut(s, " ")
		if _, ok := own[sum]; !ok {
			return fmt.Errorf("%s has changed: %w", name, ErrStale)
		}
	}
	maps.Copy(d, own)
	return nil
}

// linkedModule returns the "path@version" from which the program has a package, or nothing
// if it was built without a record of its modules.
func linkedModule(packagePath string) string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return ""
	}
	if strings.HasSuffix(info.Path, ".test") && len(info.Deps) == 0 {
		// Go 1.26 records none in a test, but runs it in its module, with the go command at hand.
		const format = "{{with .Module}}{{with or .Replace .}}{{.Path}}@{{.Version}}{{end}}{{end}}"
		out, _ := exec.Command("go", "list", "-f", format, "--", packagePath).Output()
		return strings.TrimSpace(string(out))
	}
	var found *debug.Module
	for _, m := range append(info.Deps, &info.Main) {
		if strings.HasPrefix(packagePath+"/", m.Path+"/") && (found == nil || len(m.Path) > len(found.Path)) {
			found = m
		}
	}
	if found == nil {
		return ""
	}
	found = cmp.Or(found.Replace, found)
	return found.Path + "@" + found.Version
}

// resolve checks that the origin is current, and returns the messages with their
// files and lines filled in.
func (o *Origin) resolve(messages []string) ([]string, error) {
	if o == nil || o.decls == nil {
		return messages, nil
	}
	decls, err := o.decls()
	if err != nil {
		return nil, err
	}
	for i, message := range messages {
		messages[i] = stamp.Resolve(message, decls)
	}
	return messages, nil
}
