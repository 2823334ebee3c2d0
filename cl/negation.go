package cl

import (
	"bytes"
	"errors"
	"regexp"
)

// NVIDIA's assembler negates a short in 32 bits and forgets to wrap the result, so the negative
// and the absolute value of -32768 go on as +32768. No way of writing the source avoids it, as
// the compiler also makes a negation of 0 - x and of ~x + 1. So the PTX is changed, to multiply.

var (
	ptxHeader   = regexp.MustCompile(`\A(?://.*\n|\n)*\.version `)
	ptxNegative = regexp.MustCompile(`(?m)^\tneg\.s16\s+(%\w+), (%\w+);`)
	ptxAbsolute = regexp.MustCompile(`(?m)^\tabs\.s16\s+(%\w+), (%\w+);`)
)

// withoutNegations returns PTX in which no short is negated. Any other binary stays as it is.
func withoutNegations(binary []byte) []byte {
	if !ptxHeader.Match(binary) {
		return binary
	}
	binary = ptxNegative.ReplaceAll(binary, []byte("\tmul.lo.s16 $1, $2, -1;"))
	return ptxAbsolute.ReplaceAll(binary, []byte("\t{ .reg .b16 clove_minus; mul.lo.s16 clove_minus, $2, -1; max.s16 $1, $2, clove_minus; }"))
}

// mendNegations returns p, unless it has that fault. Then it closes p, and builds it again without.
func (p *Program) mendNegations() (*Program, error) {
	if !p.executable || p.context.devices[0].traits.Family != NVIDIA {
		return p, nil
	}
	binaries, err := p.Binaries()
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		_ = p.Close()
		return nil, err
	}
	changed := false
	for i, binary := range binaries {
		binaries[i] = withoutNegations(binary)
		changed = changed || !bytes.Equal(binaries[i], binary)
	}
	if !changed {
		return p, nil
	}
	defer p.Close()
	mended, err := p.context.fromBinaries(binaries, p.origin)
	if err != nil {
		return nil, err
	}
	mended.params = p.params
	return mended, nil
}
