package nd

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/clove/clove/internal/stamp"
)

// ErrStale is the cause of an error from a generated function whose Go source has
// changed since. A device and the host would compute different things.
var ErrStale = errors.New(`generated code is stale; run "go generate"`)

// Origin is the Go source that "clove gen" translated. Only generated code needs it.
type Origin struct {
	// decls reads the source once, when one of its functions is first used.
	decls func() (map[string]stamp.Decl, error)
}

// NewOrigin returns the origin of a package's generated functions. The files are
// the source as it was compiled. Each stamp is the fingerprint of a declaration
// as it was translated, a space, and its name.
func NewOrigin(files fs.FS, stamps ...string) *Origin {
	return &Origin{sync.OnceValues(func() (map[string]stamp.Decl, error) {
		if files == nil {
			return nil, errors.New("its origin has no files")
		}
		entries, err := fs.ReadDir(files, ".")
		if err != nil {
			return nil, err
		}
		decls := map[string]stamp.Decl{}
		for _, entry := range entries {
			source, err := fs.ReadFile(files, entry.Name())
			if err != nil {
				return nil, err
			}
			for _, decl := range stamp.Scan(entry.Name(), source) {
				decls[decl.Sum] = decl
			}
		}
		for _, s := range stamps {
			sum, name, _ := strings.Cut(s, " ")
			if _, ok := decls[sum]; !ok {
				return nil, fmt.Errorf("%s has changed: %w", name, ErrStale)
			}
		}
		return decls, nil
	})}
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
