package gogen

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/clove/clove/internal/gogen/stamp"
)

// A package can embed only its own files. So each other package that a kernel uses, unless a
// version pins its text, gets a file that embeds the source concerned. Generated code names that
// file's variable to the linker instead of importing it. That reaches internal packages too,
// adds nothing to their API or their requirements, and leaves the variable empty if the file is lost.

const sourceVariable = "cloveSourceFiles"

const sourceLayout = outputHeading + `
package %s

import cloveEmbed "embed"

// Kernels in other packages were translated from these files, and check that they still agree.
//
//go:embed %s
var ` + sourceVariable + ` cloveEmbed.FS
`

var (
	embedLine  = regexp.MustCompile(`(?m)^//go:embed .*`)
	quotedName = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
)

// Symbol returns the linker's name for the variable that holds the package's source.
func (p *packageOrigin) Symbol() string { return linkerName(p.PkgPath, sourceVariable) }

// linkerName returns the linker's name for a package's variable.
func linkerName(packagePath, name string) string {
	last := strings.LastIndex(packagePath, "/") + 1
	return packagePath[:last] + strings.ReplaceAll(packagePath[last:], ".", "%2e") + "." + name
}

// sourceOutput returns the package's file that embeds the named ones. It keeps those that it embeds
// already, as long as they exist, since packages that are not being generated may need them.
func (p *packageOrigin) sourceOutput(names []string) (Output, error) {
	o := Output{Path: filepath.Join(p.Dir, stamp.SourceFile)}
	existing, _ := os.ReadFile(o.Path) // compare reports an error
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, strconv.Quote(name))
	}
	for _, text := range quotedName.FindAllString(string(embedLine.Find(existing)), -1) {
		if name, err := strconv.Unquote(text); err == nil {
			if _, err := os.Stat(filepath.Join(p.Dir, name)); err == nil {
				quoted = append(quoted, text)
			}
		}
	}
	slices.Sort(quoted)
	o.Text = fmt.Appendf(nil, sourceLayout, p.Name, strings.Join(slices.Compact(quoted), " "))
	err := o.compare()
	return o, err
}
