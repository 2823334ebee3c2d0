package cl

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/internal/driver"
)

const ptxPreamble = "//\n// A comment\n//\n\n.version 9.0\n.target sm_90, texmode_independent\n"

func TestOnlyWhatMeetsAFaultWithShortsIsChangedInPTX(t *testing.T) {
	const others = "\tmin.u16 \t%rs9, %rs1, 3;\n\tsetp.lt.u16 \t%p1, %rs9, 2;\n\tsetp.eq.s16 \t%p2, %rs90, 3;\n" +
		"\tneg.s32 \t%r2, %r1;\n\tabs.f16 \t%rs2, %rs1;\n\tsub.s16 \t%rs3, %rs2, 5;\n\tsub.s32 \t%r3, %r2, %r1;\n\t// neg.s16 %rs2, %rs1;\n\x00"
	for _, c := range []struct{ name, binary, want string }{
		{"others", ptxPreamble + others, ptxPreamble + others},
		{"not PTX", "\x7fELF\n" + ptxPreamble + "\tneg.s16 \t%rs2, %rs1;\n", "\x7fELF\n" + ptxPreamble + "\tneg.s16 \t%rs2, %rs1;\n"},
		{
			"negative", ptxPreamble + "\tneg.s16 \t%rs2, %rs1;\n\tneg.s16 \t%rs30, %rs21;\n" + others,
			ptxPreamble + "\tmul.lo.s16 %rs2, %rs1, -1;\n\tmul.lo.s16 %rs30, %rs21, -1;\n" + others,
		},
		{
			"subtraction", ptxPreamble + "\tmov.u16 \t%rs2, 0;\n\tsub.s16 \t%rs3, %rs2, %rs1;\n\tsub.s16 \t%rs4, 0, %rs3;\n",
			ptxPreamble + "\tmov.u16 \t%rs2, 0;\n\tmad.lo.s16 %rs3, %rs1, -1, %rs2;\n\tmad.lo.s16 %rs4, %rs3, -1, 0;\n",
		},
		{
			"absolute", ptxPreamble + "\tabs.s16 \t%rs2, %rs1;\n",
			ptxPreamble + "\t{ .reg .b16 clove_minus; mul.lo.s16 clove_minus, %rs1, -1; max.s16 %rs2, %rs1, clove_minus; }\n",
		},
		{
			"min", ptxPreamble + "\tmin.u16 \t%rs2, %rs1, 3;\n\tsetp.eq.s16 \t%p1, %rs2, 3;\n",
			ptxPreamble + "\t{ .reg .pred clove_wins; setp.lt.u16 clove_wins, %rs1, 3; selp.b16 %rs2, %rs1, 3, clove_wins; }\n\tsetp.eq.s16 \t%p1, %rs2, 3;\n",
		},
		{
			"max", ptxPreamble + "\tmax.s16 \t%rs2, %rs1, -7;\n\tsetp.ne.s16 \t%p1, %rs4, %rs2;\n",
			ptxPreamble + "\t{ .reg .pred clove_wins; setp.gt.s16 clove_wins, %rs1, -7; selp.b16 %rs2, %rs1, -7, clove_wins; }\n\tsetp.ne.s16 \t%p1, %rs4, %rs2;\n",
		},
	} {
		if got := string(withoutShortFaults([]byte(c.binary))); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestProgramsThatNegateShortsAreBuiltAgainOnNVIDIA(t *testing.T) {
	const faulty, sound = ptxPreamble + "\tneg.s16 \t%rs2, %rs1;\n", ptxPreamble + "\tmul.lo.s16 %rs2, %rs1, -1;\n"
	for _, c := range []struct {
		platform, binary, want string
		rebuilds               int
	}{{"NVIDIA CUDA", faulty, sound, 1}, {"NVIDIA CUDA", sound, sound, 0}, {"Fake", faulty, faulty, 0}} {
		f, visit, cache := newFakeDriver(), new(tour), CacheIn(t.TempDir())
		f.platform[0x0902], f.binary = c.platform, c.binary
		context := keep(NewContext(f.open().devices...))(visit)
		programs := []*Program{
			keep(context.Build("source", cache))(visit),
			keep(context.Build("source", cache))(visit),
			keep(context.Link([]*Program{keep(context.Compile("source"))(visit)}))(visit),
		}
		for i, p := range programs {
			binaries, err := p.DriverBinaries()
			if visit.do(err); err == nil && string(binaries[0]) != c.want {
				t.Errorf("%s: program %d is %q, want %q", c.platform, i, binaries[0], c.want)
			}
		}
		if !strings.Contains(programs[0].Source(), "source") || !programs[1].Cached() {
			t.Errorf("%s: the program lost its source, or was not cached", c.platform)
		}
		if got, want := f.count(driver.CreateProgramWithBinary), 1+2*c.rebuilds; got != want {
			t.Errorf("%s: loaded %d binaries, want %d", c.platform, got, want)
		}
		for _, closer := range slices.Backward(visit.closers) {
			visit.do(closer.Close())
		}
		if err, leaks := errors.Join(visit.errs...), f.leaks(); err != nil || len(leaks) > 0 || len(f.misuse) > 0 {
			t.Errorf("%s: error %v, leaked %q, misused %q", c.platform, err, leaks, f.misuse)
		}
	}
}
