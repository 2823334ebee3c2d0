package random_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/nd"
	"github.com/clove/clove/random"
)

func TestRanluxSettings(t *testing.T) {
	settings := func(options ...random.RanluxOption) [2]uint32 {
		saved := must(newRanlux(t, 1, options...).Save(t.Context()))(t)
		return [2]uint32{binary.LittleEndian.Uint32(saved[8:]), binary.LittleEndian.Uint32(saved[12:])}
	}
	skipSimulator(t)
	if got := settings(); got != [2]uint32{389, 65536} {
		t.Errorf("by default p and the number of streams are %v", got)
	}
	for level, p := range []uint32{24, 48, 97, 223, 389} {
		if got := settings(random.Luxury(level), random.RanluxStreams(2)); got != [2]uint32{p, 2} {
			t.Errorf("level %d gives %v", level, got)
		}
	}
	for want, option := range map[string]random.RanluxOption{
		"level, -1": random.Luxury(-1), "level, 5": random.Luxury(5), "p, 23": random.LuxuryP(23), "p, 4097": random.LuxuryP(4097),
		"streams, 0": random.RanluxStreams(0), "streams, 1099511627776": random.RanluxStreams(1 << 40),
	} {
		if _, err := random.NewRanlux(ndtest.Device(t), 1, option); !errors.Is(err, random.ErrParameter) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// savedRanlux returns a state of one stream with p = 24, whose values x[n-24] and
// x[n-10] are all old and recent for the next ten steps.
func savedRanlux(old, recent, borrow, taken uint32) []byte {
	words := slices.Concat([]uint32{24, 1}, slices.Repeat([]uint32{old}, 14), slices.Repeat([]uint32{recent}, 10), []uint32{borrow, taken})
	data := []byte("RANLUX24")
	for _, word := range words {
		data = binary.LittleEndian.AppendUint32(data, word)
	}
	return binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data))
}

func TestRanluxUniformsAreStrictlyInside(t *testing.T) {
	skipDrivers(t)
	for value, saved := range map[uint32][]byte{0: savedRanlux(5, 5, 0, 0), 0xffffff: savedRanlux(0, 0xffffff, 0, 0)} {
		restored := func() *random.Ranlux {
			g := must(random.RestoreRanlux(ndtest.Device(t), saved))(t)
			t.Cleanup(func() { check(t, g.Close()) })
			return g
		}
		if got := ranluxValues(t, restored(), 9); slices.Min(got) != value || slices.Max(got) != value {
			t.Fatalf("the values are %x, want %x", got, value)
		}
		for _, dtype := range []nd.DType{nd.Float32, nd.Float64} {
			dst := empty(t, dtype, 2)
			for _, ends := range [][2]float64{{0, 1}, {-1, 0}, {1000, 1001}} {
				check(t, restored().Uniform(t.Context(), dst, ends[0], ends[1]))
				if xs := floats(t, dst); !(slices.Min(xs) > ends[0] && slices.Max(xs) < ends[1]) {
					t.Errorf("%v from %x is %v, not inside %v", dtype, value, xs, ends)
				}
			}
			check(t, restored().Normal(t.Context(), dst, 0, 3e38))
			if xs := floats(t, dst); !(math.Abs(xs[0]) <= math.MaxFloat64 && math.Abs(xs[1]) <= math.MaxFloat64) {
				t.Errorf("normal %v from %x is %v", dtype, value, xs)
			}
		}
	}
}

func TestRanluxErrorsAreNamedAndLeaveTheState(t *testing.T) {
	ctx, g, closed := t.Context(), newRanlux(t, 1, random.RanluxStreams(2)), newRanlux(t, 1, random.RanluxStreams(2))
	check(t, closed.Close())
	before := must(g.Save(ctx))(t)
	x, n := empty(t, nd.Float32, 4), empty(t, nd.Int64, 2, 2)
	for want, err := range map[string]error{
		"Ranlux.Uniform: invalid parameter: the range from 1 to 1 is empty": g.Uniform(ctx, x, 1, 1),
		"no float32 lies strictly between":                                  g.Uniform(ctx, x, 1<<24, 1<<24+2),
		"the deviation, -1, is negative":                                    g.Normal(ctx, x, 0, -1),
		"the scale, NaN":                                                    g.Exponential(ctx, x, math.NaN()),
		"the probability, -1":                                               g.Bernoulli(ctx, empty(t, nd.Bool, 1), -1),
		"from 3 to 3 is empty":                                              g.Integers(ctx, n, 3, 3),
		"does not fit int64":                                                g.UnsignedIntegers(ctx, n, 0, math.MaxUint64),
		"float32 or float64, not int64":                                     g.Normal(ctx, n, 0, 1),
		"uint32, not float32":                                               g.Raw(ctx, x),
		"one axis, not 2":                                                   g.Permutation(ctx, n),
		"nil":                                                               g.Bits(ctx, nil),
		"closed":                                                            closed.Bits(ctx, n),
		"did not come from NewRanlux":                                       new(random.Ranlux).Bits(ctx, n),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	check(t, g.Uniform(ctx, empty(t, nd.Float32, 0), 0, 1))
	if !bytes.Equal(must(g.Save(ctx))(t), before) {
		t.Error("the state changed")
	}
}

func TestDamagedRanluxStatesAreRefused(t *testing.T) {
	good := savedRanlux(1, 2, 0, 0)
	flipped, huge := slices.Clone(good), slices.Clone(good)
	flipped[20] ^= 1
	huge[15] = 0x7f
	for _, c := range []struct {
		saved []byte
		want  string
	}{
		{nil, "does not start with"},
		{good[:10], "cut short"},
		{good[:100], "has 100 bytes"},
		{append(slices.Clone(good), '\n'), "has 125 bytes"},
		{flipped, "checksum"},
		{huge, "number of streams"},
		{savedRanlux(1<<24, 2, 0, 0), "stream 0"},
		{savedRanlux(1, 2, 2, 0), "stream 0"},
		{savedRanlux(1, 2, 0, 24), "stream 0"},
		{savedRanlux(0, 0, 0, 0), "stream 0"},
		{savedRanlux(0xffffff, 0xffffff, 1, 0), "stream 0"},
	} {
		if _, err := random.RestoreRanlux(ndtest.Device(t), c.saved); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func FuzzRestoreRanlux(f *testing.F) {
	f.Add(savedRanlux(1, 2, 1, 23))
	host := must(nd.Open("host"))(f)
	defer host.Close()
	f.Fuzz(func(t *testing.T, saved []byte) {
		if g, err := random.RestoreRanlux(host, saved); err == nil {
			defer g.Close()
			if !bytes.Equal(must(g.Save(t.Context()))(t), saved) {
				t.Error("the state changed")
			}
		}
	})
}

// plainLux is the recurrence as it is defined: the values so far, oldest first.
type plainLux struct {
	x             []uint32
	borrow, taken uint32
}

func (l *plainLux) step() uint32 {
	n := len(l.x)
	d := l.x[n-10] - l.x[n-24] - l.borrow
	l.x, l.borrow = append(l.x[1:], d&0xffffff), d>>31
	return d & 0xffffff
}

func (l *plainLux) next(p int) uint32 {
	x := l.step()
	if l.taken = (l.taken + 1) % 24; l.taken == 0 {
		for range p - 24 {
			l.step()
		}
	}
	return x
}

func TestRanluxStreamsThatAreOutOfStepMatchALoop(t *testing.T) {
	const streams, n, width = 100, 10_037, 3 << 30
	for _, p := range []int{24, 47, 48, 389} {
		g := newRanlux(t, 5, random.LuxuryP(p), random.RanluxStreams(streams))
		saved := must(g.Save(t.Context()))(t)
		plain := make([]plainLux, streams)
		for i := range plain {
			plain[i].x = make([]uint32, 24)
			must(binary.Decode(saved[16+104*i:], binary.LittleEndian, plain[i].x))(t)
		}
		// In the second round, streams that have given an odd number of values have words that straddle a discard.
		for round := range 2 {
			want := make([]uint32, n)
			for i := range want {
				for l := &plain[i%streams]; ; {
					product := uint64(l.next(p)<<8|l.next(p)>>16) * width
					if want[i] = uint32(product >> 32); uint32(product) >= 1<<32%width {
						break
					}
				}
			}
			dst := empty(t, nd.Uint32, n)
			check(t, g.Integers(t.Context(), dst, 0, width))
			if !slices.Equal(must(nd.Get[uint32](t.Context(), dst.Device(), dst))(t), want) {
				t.Fatalf("p = %d, round %d: the integers differ from the loop's", p, round)
			}
			for i := range want {
				want[i] = plain[i%streams].next(p)
			}
			if !slices.Equal(ranluxValues(t, g, n), want) {
				t.Fatalf("p = %d, round %d: the values after the integers differ from the loop's", p, round)
			}
		}
	}
}
