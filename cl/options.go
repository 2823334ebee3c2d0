package cl

import (
	"io/fs"
	"regexp"
	"strings"

	"github.com/clove/clove/internal/base/diskcache"
	"github.com/clove/clove/internal/driver/cdecl"
)

// A BuildOption adjusts how a program is built.
type BuildOption func(*recipe)

// A recipe is what the options of one build ask for.
type recipe struct {
	name    string
	home    folder // where the source itself lies
	folders []folder
	defines [][2]string
	flags   []string
	// declarations go before the source.
	declarations []file
	cache        *diskcache.Cache // nil for the default
	constants    map[uint32][]byte
	declaredBy   string
	err          error
}

func newRecipe(options []BuildOption) *recipe {
	r := &recipe{name: "source.cl"}
	for _, option := range options {
		if option != nil {
			option(r)
		}
	}
	return r
}

// origin returns what a program is made from, given its expanded source.
func (r *recipe) origin(x *expansion) origin {
	text := origin{source: x.text.String(), files: x.files, flags: r.flags, cache: r.cache}
	if text.cache == nil {
		text.cache = &diskcache.Cache{Dir: CacheDir(), Limit: diskcache.Limit}
	}
	return text
}

func (r *recipe) refuse(call, format string, args ...any) {
	if r.err == nil {
		r.err = refuse(call, format, args...)
	}
}

// FileName sets the name by which messages refer to the source.
func FileName(name string) BuildOption { return func(r *recipe) { r.name = name } }

// Include adds file systems in which #include looks, in order.
func Include(fsys ...fs.FS) BuildOption {
	return func(r *recipe) {
		for _, f := range fsys {
			if f == nil {
				r.refuse("Include", "the file system is nil")
			}
			r.folders = append(r.folders, folder{fsys: f, id: len(r.folders) + 1, dir: "."})
		}
	}
}

// IncludeDir adds folders on disk in which #include looks, in order.
func IncludeDir(dirs ...string) BuildOption {
	return func(r *recipe) {
		for _, dir := range dirs {
			r.folders = append(r.folders, diskFolder(dir))
		}
	}
}

var macroName = regexp.MustCompile(`^[A-Za-z_]\w*(\([\w\s,.]*\))?$`)

// Define defines a macro. The name may have parameters, and the value any
// spaces and quotes.
func Define(name, value string) BuildOption {
	return func(r *recipe) {
		text := strings.TrimSpace(value)
		// These would reach past the macro, into the source.
		_, unclosed := cdecl.BlankComments(text)
		switch {
		case !macroName.MatchString(name) || strings.ContainsAny(name, "\r\n"):
			r.refuse("Define", "%q is not the name of a macro", name)
		case unclosed || strings.ContainsAny(text, "\r\n\x00") || strings.HasSuffix(text, `\`) || strings.HasSuffix(text, "??/"):
			r.refuse("Define", "the value of %s must end on its own line: %q", name, value)
		}
		r.defines = append(r.defines, [2]string{name, text})
	}
}

// Flags adds compiler flags, such as "-cl-fast-relaxed-math -cl-std=CL2.0".
// They are split at spaces, and -D and -I mean [Define] and [IncludeDir], which
// are the way to pass text that has spaces.
func Flags(flags ...string) BuildOption {
	return func(r *recipe) {
		words := strings.Fields(strings.Join(flags, " "))
		for i := 0; i < len(words); i++ {
			word := words[i]
			if (word == "-D" || word == "-I") && i+1 < len(words) {
				i++
				word += words[i]
			}
			if dir, ok := strings.CutPrefix(word, "-I"); ok && dir != "" {
				IncludeDir(dir)(r)
			} else if macro, ok := strings.CutPrefix(word, "-D"); ok {
				name, value, hasValue := strings.Cut(macro, "=")
				if !hasValue {
					value = "1"
				}
				Define(name, value)(r)
			} else if strings.HasPrefix(word, "-") && word != "-I" || i > 0 && words[i-1] == "-x" {
				r.flags = append(r.flags, word)
			} else {
				r.refuse("Flags", "%q is not a flag; use Define or IncludeDir for text with spaces", word)
			}
		}
	}
}

// CacheIn keeps the built program in dir instead of [CacheDir].
func CacheIn(dir string) BuildOption {
	return func(r *recipe) { r.cache = &diskcache.Cache{Dir: dir, Limit: diskcache.Limit} }
}

// NoCache builds without reading or writing the disk cache.
func NoCache() BuildOption { return CacheIn("") }

// DeclaredBy gives [Context.BuildBinary] or [Context.BuildIL] the OpenCL C that declares the
// program's kernels and their types, against which [Kernel.Launch] then checks arguments. The
// kernels' bodies may be empty. A binary from [Program.Binaries] needs none.
func DeclaredBy(source string) BuildOption { return func(r *recipe) { r.declaredBy = source } }

// Specialize sets a specialization constant of a SPIR-V module, for
// [Context.BuildIL]. T must have the constant's size. It needs OpenCL 2.2.
func Specialize[T Scalar | ~bool](id uint32, value T) BuildOption {
	return func(r *recipe) {
		if r.constants == nil {
			r.constants = map[uint32][]byte{}
		}
		r.constants[id] = bytesOf([]T{value})
	}
}
