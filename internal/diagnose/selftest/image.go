package selftest

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/clove/clove/cl"
)

var rgbaFloat = cl.ImageFormat{Order: cl.OrderRGBA, Type: cl.ChannelFloat}

func needsImages(s *session) string {
	if !s.info.ImageSupport {
		return "images"
	}
	return ""
}

func newImage[T any](s *session, format cl.ImageFormat, shape cl.ImageShape, data []T, flags ...cl.MemFlags) (*cl.Image[T], error) {
	m, err := cl.ImageFrom(s.context, format, shape, data, flags...)
	if errors.Is(err, errors.ErrUnsupported) {
		return nil, unsupported(fmt.Sprintf("the device has no such image in the format %v", format))
	}
	if err == nil {
		s.own(m)
	}
	return m, err
}

// picture is a float image of n pixels, whose red channel counts from first.
func picture(order cl.ChannelOrder, shape cl.ImageShape, n, first int) argument {
	format := cl.ImageFormat{Order: order, Type: cl.ChannelFloat}
	channels := format.PixelSize() / 4
	data := make([]float32, n*channels)
	for i := range n {
		data[i*channels] = float32(first + i)
	}
	return argument{note: fmt.Sprintf("picture is %v, %+v. Its red channel counts from %d, and the others are 0.", format, shape, first),
		make: func(s *session) (any, error) { return newImage(s, format, shape, data, cl.ReadOnly) }}
}

// filterTolerance allows for the 8 bits in which GPUs weigh pixels. The specification sets no limit.
const filterTolerance = 0.1

func imageChecks() []check {
	var checks []check
	for _, order := range []cl.ChannelOrder{cl.OrderRG, cl.OrderRGBA} {
		checks = append(checks, launch[float32]{source: kernelText("sampler_1d"), global: []int{10}, lacks: needsImages,
			args: []argument{picture(order, cl.ImageShape{Width: 10}, 10, 0)}, tolerance: filterTolerance,
			want: each[float32](10, func(i, _ int) int { return i })}.check("images", fmt.Sprintf("sampler_1d(%v)", order)))
	}
	for _, filter := range []cl.Filter{cl.FilterNearest, cl.FilterLinear} {
		for _, addressing := range []cl.Addressing{cl.AddressClampToEdge, cl.AddressClamp, cl.AddressRepeat, cl.AddressMirroredRepeat} {
			checks = append(checks, samplerCheck(cl.SamplerInfo{Normalized: true, Addressing: addressing, Filter: filter}))
			if addressing == cl.AddressClampToEdge || addressing == cl.AddressClamp {
				checks = append(checks, samplerCheck(cl.SamplerInfo{Addressing: addressing, Filter: filter}))
			}
		}
	}
	for _, shape := range []cl.ImageShape{{Width: 4, Height: 2, Depth: 4}, {Width: 4, Height: 2, Layers: 4}} {
		kind := cl.Image3D
		if shape.Layers > 0 {
			kind = cl.Image2DArray
		}
		checks = append(checks, launch[float32]{source: kernelText("image_layers", "$IMAGE", kind.String()), global: []int{32},
			lacks: func(s *session) string {
				if kind == cl.Image3D && s.info.Image3DMaxDepth == 0 {
					return "images in three dimensions"
				}
				return needsImages(s)
			},
			args: []argument{picture(cl.OrderRGBA, shape, 32, 1)},
			want: each[float32](32, func(i, _ int) int { return 1 + i%8 + 8*(3-i/8) })}.check("images", fmt.Sprintf("image_layers(%v)", kind)))
	}
	return append(checks,
		formatCheck(cl.OrderRGBA, cl.ChannelUNorm8, "float", func(v uint8) float64 { return float64(v) / 255 }),
		formatCheck(cl.OrderBGRA, cl.ChannelUNorm8, "float", func(v uint8) float64 { return float64(v) / 255 }),
		formatCheck(cl.OrderRGBA, cl.ChannelUNorm16, "float", func(v uint16) float64 { return float64(v) / 65535 }),
		formatCheck(cl.OrderRGBA, cl.ChannelHalf, "float", func(v uint16) float64 { return halfType.float(uint64(v)) }),
		formatCheck(cl.OrderRGBA, cl.ChannelFloat, "float", func(v float32) float64 { return float64(v) }),
		formatCheck(cl.OrderRGBA, cl.ChannelInt8, "int", func(v int8) float64 { return float64(v) }),
		formatCheck(cl.OrderRGBA, cl.ChannelInt32, "int", func(v int32) float64 { return float64(v) }),
		formatCheck(cl.OrderRGBA, cl.ChannelUint16, "uint", func(v uint16) float64 { return float64(v) }),
		transfer("images", "image_transfer", "In an 8 x 8 RGBA float image of 0, 1, 2, ...: write, fill, copy and map a box each, and read it all.", imageTransfer))
}

func samplerCheck(info cl.SamplerInfo) check {
	const side = 4
	// address maps a pixel's index into the image, or to -1 for the border.
	address := func(i int) int {
		switch period := (i + 4*side) % (2 * side); {
		case info.Addressing == cl.AddressRepeat:
			return period % side
		case info.Addressing == cl.AddressMirroredRepeat:
			return min(period, 2*side-1-period)
		case info.Addressing == cl.AddressClamp && (i < 0 || i >= side):
			return -1
		}
		return min(max(i, 0), side-1)
	}
	pixel := func(x, y float64) float64 {
		i, j := address(int(math.Floor(x))), address(int(math.Floor(y)))
		if i < 0 || j < 0 {
			return 0
		}
		return float64(1 + i + side*j)
	}
	sample := func(i int) float32 {
		x, y := float64(i%32)/2-5.75, float64(i/32)/2-5.75
		if info.Filter == cl.FilterNearest {
			return float32(pixel(x, y))
		}
		x, y = x-0.5, y-0.5
		a, b := x-math.Floor(x), y-math.Floor(y)
		return float32((1-b)*((1-a)*pixel(x, y)+a*pixel(x+1, y)) + b*((1-a)*pixel(x, y+1)+a*pixel(x+1, y+1)))
	}
	unit, modes := 1.0, fmt.Sprintf("%v, %v", info.Filter, info.Addressing)
	if info.Normalized {
		unit, modes = 1.0/side, modes+", normalized"
	}
	sampler := argument{note: "sampler is " + modes + ".", make: func(s *session) (any, error) {
		sampler, err := s.context.NewSampler(info)
		if err == nil {
			s.own(sampler)
		}
		return sampler, err
	}}
	return launch[float32]{source: kernelText("sampler_2d"), global: []int{32 * 32}, tolerance: filterTolerance,
		args: []argument{picture(cl.OrderRGBA, cl.ImageShape{Width: side, Height: side}, side*side, 1), sampler, value("unit", unit)},
		lacks: func(s *session) string {
			if s.rules.embedded && info.Filter == cl.FilterLinear {
				return "linear filter for floats, in the embedded profile"
			}
			return needsImages(s)
		},
		want: func(int) []float32 { return tabulate(32*32, sample) }}.check("images", "sampler_2d("+modes+")")
}

// formatCheck reads an image in a kernel, which must see decode of each channel, and writes it back.
func formatCheck[T number](order cl.ChannelOrder, channel cl.ChannelType, pixel string, decode func(T) float64) check {
	const n = 4 * 4 * 4
	format, shape := cl.ImageFormat{Order: order, Type: channel}, cl.ImageShape{Width: 4, Height: 4}
	// As halves these are normal numbers below 2.
	data := tabulate(n, func(i int) T { return T(1024 + 229*i) })
	var written *cl.Image[T]
	tolerance := 0.0
	if channel == cl.ChannelUNorm8 || channel == cl.ChannelUNorm16 {
		tolerance = 3 * 0x1p-24 // 1.5 ulp, or 2 in the embedded profile, and the rounding of the reference
	}
	return launch[float32]{global: []int{n / 4}, lacks: needsImages, tolerance: tolerance,
		source: kernelText("image_format", "$PIXEL", pixel, "$SUFFIX", map[string]string{"float": "f", "int": "i", "uint": "ui"}[pixel]),
		args: []argument{
			{note: fmt.Sprintf("picture is %v, 4 x 4, and its memory holds the %T values %v.", format, data[0], strings.Trim(fmt.Sprint(data), "[]")),
				make: func(s *session) (any, error) { return newImage(s, format, shape, data, cl.ReadOnly) }},
			{note: "copy has the same format and size.", make: func(s *session) (_ any, err error) {
				written, err = newImage(s, format, shape, make([]T, n), cl.WriteOnly)
				return written, err
			}},
		},
		want: func(int) []float32 {
			return tabulate(n, func(i int) float32 {
				if order == cl.OrderBGRA && i%2 == 0 {
					i ^= 2
				}
				return float32(decode(data[i]))
			})
		},
		after: func(s *session) (*Finding, error) {
			got, slack := make([]T, n), 0.0
			if s.rules.embedded && tolerance > 0 {
				slack = 1 // it may round towards zero
			}
			if err := written.Read(s.queue, cl.Box{}, got); err != nil {
				return nil, err
			}
			return compare("copy", got, data, slack), nil
		}}.check("images", fmt.Sprintf("image_format(%v)", format))
}

func imageTransfer(s *session) (got, want []float32, err error) {
	if lack := needsImages(s); lack != "" {
		return nil, nil, unsupported("the device has no " + lack)
	}
	const side = 8
	want = tabulate(4*side*side, func(i int) float32 { return float32(i) })
	at := func(x, y, pixels int) []float32 { return want[4*(side*y+x):][:4*pixels] }
	box := func(x, y, width, height int) cl.Box { return cl.Box{Origin: []int{x, y}, Size: []int{width, height}} }
	m, err := newImage(s, rgbaFloat, cl.ImageShape{Width: side, Height: side}, want)
	if err != nil {
		return nil, nil, err
	}
	patch := tabulate(4*3*2, func(i int) float32 { return float32(-i) })
	copy(at(1, 0, 3), patch)
	copy(at(1, 1, 3), patch[4*3:])
	copy(at(5, 2, 2), slices.Repeat([]float32{0.5, 1.5, 2.5, 3.5}, 2))
	copy(at(3, 5, 4), at(0, 1, 4))
	copy(at(3, 6, 4), at(0, 2, 4))
	at(2, 7, 1)[1] += 1000
	got = make([]float32, len(want))
	return got, want, inOrder(
		func() error { return m.Write(s.queue, box(1, 0, 3, 2), patch) },
		func() error { return m.Fill(s.queue, box(5, 2, 2, 1), [4]float64{0.5, 1.5, 2.5, 3.5}) },
		func() error { return m.Copy(s.queue, []int{3, 5}, m, box(0, 1, 4, 2)) },
		func() error {
			mapped, err := m.Map(s.queue, box(2, 6, 2, 2), cl.MapReadWrite)
			if err != nil {
				return err
			}
			mapped.Row(1, 0)[1] += 1000
			return mapped.Close()
		},
		func() error { return m.Read(s.queue, cl.Box{}, got) })
}
