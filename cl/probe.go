package cl

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/clove/clove/internal/diagnose/profile"
	"github.com/clove/clove/internal/driver/cdecl"
)

// Drivers give typedefs and structs by name only, and some accept a struct of
// the wrong size. A probe is a kernel, added to the program's source, that
// reports what the compiler made of them.

// A prober learns the types of one source on one device.
type prober struct {
	context *Context
	text    origin
	device  *Device

	declarations *cdecl.Declarations // nil until they are needed
	types        map[string]cdecl.Type
}

// learn fills in types for the needed names. The others are learnt too if one probe can do it.
func (p *prober) learn(needed, others []string) error {
	missing := func(names []string) []string {
		names = slices.DeleteFunc(slices.Sorted(slices.Values(names)), func(name string) bool { _, ok := p.types[name]; return ok })
		return slices.Compact(names)
	}
	if needed = missing(needed); len(needed) == 0 {
		return nil
	}
	if err := p.readDeclarations(); err != nil {
		return err
	}
	all := missing(slices.Concat(needed, others))
	err := p.ask(all)
	if !errors.Is(err, BuildProgramFailure) {
		return err
	}
	// One type that cannot be asked about spoils a probe.
	for _, name := range needed {
		if len(all) > 1 {
			err = p.ask([]string{name})
		}
		if errors.Is(err, BuildProgramFailure) {
			p.types[name] = cdecl.Type{Unknown: true}
		} else if err != nil {
			return err
		}
	}
	return nil
}

// notScalar matches a source whose types may be more than scalars and vectors.
var notScalar = regexp.MustCompile(`\b(struct|union|enum|sampler_t|image\w+_t|atomic_(u?int|u?long|float|double|flag)|c(float|double)_t)\b|\btypedef\b[^;]*[\[*]`)

func (p *prober) readDeclarations() error {
	if p.declarations != nil {
		return nil
	}
	var code string
	if notScalar.MatchString(p.text.source) {
		var err error
		// Without the text, structs stay unknown.
		if code, err = p.preprocess(); err != nil && !errors.Is(err, BuildProgramFailure) {
			return err
		}
	}
	p.declarations = cdecl.Parse(code)
	return nil
}

// preprocess returns the source's declarations as the compiler sees them.
func (p *prober) preprocess() (string, error) {
	code, _ := cdecl.BlankComments(p.text.source)
	quoted, needsCompiler := cdecl.Quote(code)
	if !needsCompiler {
		return quoted, nil
	}
	text := p.text
	text.source = quoted + `kernel void clove_probe(global char *clove_out) {
  for (uint clove_i = 0; clove_i < sizeof(clove_text) && clove_i < ` + fmt.Sprint(4*textWords(quoted)) + `; clove_i++) clove_out[clove_i] = clove_text[clove_i];
}
`
	return remember(p.context, text, "text on "+p.device.info.Name, func(open *Context) (string, error) {
		words := make([]uint32, textWords(quoted))
		err := open.runProbe(text, p.device, words)
		result, _, whole := bytes.Cut(bytesOf(words), []byte{0})
		if !whole {
			return "", err
		}
		return cdecl.Unquote(string(result)), err
	})
}

// textWords is ample room for a text whose macros are expanded.
func textWords(text string) int { return len(text) + 1<<17 }

// ask learns types with one probe.
func (p *prober) ask(names []string) error {
	var questions []string
	ends := make([]int, len(names))
	for i, name := range names {
		questions = append(questions, p.declarations.Questions(name)...)
		ends[i] = len(questions)
	}
	text := p.text
	text.source += cdecl.Macros + undefine(text.source, questions)
	answers, err := p.context.probe(text, questions, p.device)
	if err != nil {
		return err
	}
	start := 0
	for i, name := range names {
		p.types[name], start = p.declarations.Layout(name, answers[start:ends[i]]), ends[i]
	}
	return nil
}

// undefine removes the macros that a source has since given the name of a type or a field.
func undefine(source string, questions []string) string {
	code, _ := cdecl.BlankComments(source)
	words, hidden := map[string]bool{}, map[string]bool{}
	for _, word := range cdecl.Token.FindAllString(strings.Join(questions, " "), -1) {
		words[word] = true
	}
	for _, d := range directivesIn(source, code) {
		if d.Word == "define" && words[d.macro()] {
			hidden["#undef "+d.macro()+"\n"] = true
		}
	}
	return strings.Join(slices.Sorted(maps.Keys(hidden)), "")
}

// probe returns the values of integer expressions at the end of a source, as d computes them.
func (c *Context) probe(text origin, questions []string, d *Device) ([]uint32, error) {
	if len(questions) == 0 {
		return nil, nil
	}
	var kernel strings.Builder
	kernel.WriteString("\nkernel void clove_probe(global uint *clove_answers) {\n")
	for i, question := range questions {
		fmt.Fprintf(&kernel, "  clove_answers[%d] = (uint)(%s);\n", i, question)
	}
	text.source += kernel.String() + "}\n"
	return remember(c, text, "probe on "+d.info.Name, func(open *Context) ([]uint32, error) {
		answers := make([]uint32, len(questions))
		return answers, open.runProbe(text, d, answers)
	})
}

// remember returns a fact about a text from the disk cache, or else from a function that
// builds it. The caller holds the context, which may be closed.
func remember[T any](c *Context, text origin, kind string, find func(open *Context) (T, error)) (fact T, err error) {
	key := c.cacheKey(kind, text.source, text.flags)
	if text.cache.Load(key, &fact) {
		return fact, nil
	}
	if r := profile.SlotOf(c).Load(); r != nil {
		defer r.Building()()
	}
	open := c.reopen()
	defer open.Close()
	if fact, err = find(open); err == nil {
		_ = text.cache.Store(key, fact) // it is good even if it cannot be kept
	}
	return fact, err
}

// buildQuietly builds a text that Clove has changed, so its warnings are not the user's.
func (c *Context) buildQuietly(text origin) (*Program, error) {
	text.flags = slices.DeleteFunc(slices.Clone(text.flags), func(f string) bool { return f == "-Werror" })
	return c.buildText(text)
}

func (c *Context) runProbe(text origin, d *Device, answers []uint32) error {
	p, err := c.buildQuietly(text)
	if err != nil {
		return err
	}
	defer p.Close()
	k, err := p.Kernel("clove_probe")
	if err != nil {
		return err
	}
	defer k.Close()
	q, err := c.NewQueue(d)
	if err != nil {
		return err
	}
	defer q.Close()
	b, err := BufferFrom(c, answers)
	if err != nil {
		return err
	}
	defer b.Close()
	if err := k.LaunchRaw(q, Global(1).Local(1), []RawArg{{Buffer: b.Bytes()}}); err != nil {
		return err
	}
	return b.Read(q, 0, answers)
}
