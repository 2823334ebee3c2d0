package cl_test

import (
	"errors"
	"image"
	"image/color"
	"slices"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

var (
	rgbaFloat = cl.ImageFormat{Order: cl.OrderRGBA, Type: cl.ChannelFloat}
	rgbaInt   = cl.ImageFormat{Order: cl.OrderRGBA, Type: cl.ChannelInt32}
)

func imageQueue(t *testing.T) *cl.Queue {
	q := cltest.Queue(t)
	needs(t, q.Device().Info().ImageSupport, failure(q.Context().ImageFormats(cl.Image2D)))
	return q
}

// pixels returns n pixels, whose red channel counts from 0.
func pixels(n int) [][4]int32 {
	data := make([][4]int32, n)
	for i := range data {
		data[i] = [4]int32{int32(i), 1, 2, 3}
	}
	return data
}

func reds(data [][4]int32) []int32 {
	var list []int32
	for _, pixel := range data {
		list = append(list, pixel[0])
	}
	return list
}

func TestSamplerInTheKernelReadsAOneDimensionalImage(t *testing.T) {
	q := imageQueue(t)
	format := cl.ImageFormat{Order: cl.OrderRG, Type: cl.ChannelFloat}
	data := make([]float32, 20)
	for i := range 10 {
		data[2*i] = float32(i)
	}
	formats, err := q.Context().ImageFormats(cl.Image1D, cl.ReadOnly)
	ok(t, err)
	m, err := cl.ImageFrom(q.Context(), format, cl.ImageShape{Width: 10}, data, cl.ReadOnly)
	if !slices.Contains(formats, format) {
		is(t, err, errors.ErrUnsupported)
		refused(t, err, "RG float", "image1d_t")
		return
	}
	cltest.Keep(m, err)(t)
	k, out := kernel(t, build(t, q, `
kernel void sample(global float *out, read_only image1d_t m) {
  const sampler_t s = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
  int i = get_global_id(0);
  out[i] = read_imagef(m, s, i + 0.5f).x;
}`), "sample"), zeros[float32](t, q, 10)
	ok(t, k.Launch(q, cl.Global(10), out, m))
	equal(t, download(t, q, out), count[float32](10))
}

func TestKernelReadsEveryKindOfImage(t *testing.T) {
	q := imageQueue(t)
	k := kernel(t, build(t, q, `
kernel void peek(global int *out, read_only image1d_t a, read_only image1d_array_t b, read_only image2d_t c,
                 read_only image2d_array_t d, read_only image3d_t e, read_only image1d_buffer_t f, write_only image2d_t g) {
  out[0] = read_imagei(a, 3).x;
  out[1] = read_imagei(b, (int2)(3, 1)).x;
  out[2] = read_imagei(c, (int2)(3, 2)).x;
  out[3] = read_imagei(d, (int4)(3, 2, 1, 0)).x;
  out[4] = read_imagei(e, (int4)(2, 1, 1, 0)).x;
  out[5] = read_imagei(f, 2).x;
  write_imagei(g, (int2)(0, 0), (int4)(9, 8, 7, 6));
}`), "peek")
	out := zeros[int32](t, q, 6)
	args := []any{out}
	for _, shape := range []cl.ImageShape{{Width: 4}, {Width: 4, Layers: 2}, {Width: 4, Height: 3}, {Width: 4, Height: 3, Layers: 2}, {Width: 4, Height: 3, Depth: 2}} {
		data := pixels(shape.Width * max(shape.Height, 1) * max(shape.Depth+shape.Layers, 1))
		m := cltest.Keep(cl.ImageFrom(q.Context(), rgbaInt, shape, data, cl.ReadOnly))(t)
		again := cltest.Keep(cl.ImageFromHandle[int32](q.Context(), m.Handle()))(t)
		equal(t, again.Shape(), shape)
		equal(t, again.Format(), rgbaInt)
		mapping := cltest.Keep(m.Map(q, cl.Box{}, cl.MapRead))(t)
		var rows [][4]int32
		for z := range 3 {
			for y := range 4 {
				rows = append(rows, mapping.Row(y, z)...)
			}
		}
		equal(t, rows, data)
		ok(t, mapping.Close())
		args = append(args, m)
	}
	backing := upload(t, q, pixels(4))
	written := cltest.Keep(cl.NewImage[int32](q.Context(), rgbaInt, cl.ImageShape{Width: 1, Height: 1}, cl.WriteOnly))(t)
	args = append(args, cltest.Keep(backing.Image(rgbaInt, cl.ImageShape{Width: 4}))(t), written)
	ok(t, backing.Fill(q, 2, 1, [4]int32{55}))
	ok(t, k.Launch(q, cl.Global(1), args...))
	equal(t, download(t, q, out), []int32{3, 7, 11, 23, 18, 55})
	got := make([]int32, 4)
	ok(t, written.Read(q, cl.Box{}, got))
	equal(t, got, []int32{9, 8, 7, 6})

	with := func(i int, arg any) error {
		return k.Launch(q, cl.Global(1), slices.Replace(slices.Clone(args), i, i+1, arg)...)
	}
	refused(t, with(1, args[3]), "read_only image1d_t a", "got an image2d_t")
	refused(t, with(3, written), "image2d_t c", "WriteOnly")
	refused(t, with(7, args[3]), "write_only image2d_t g", "ReadOnly")
	refused(t, with(0, args[3]), "out", "image2d_t")
	refused(t, with(3, out), "image2d_t c", "Buffer[int32]")
	refused(t, with(3, nil), "image2d_t c", "nil")
	refused(t, failure(cl.BufferFromHandle[byte](q.Context(), written.Handle())), "image")
}

func TestImageTransfersCopiesAndFills(t *testing.T) {
	q := imageQueue(t)
	shape := cl.ImageShape{Width: 4, Height: 3}
	a := cltest.Keep(cl.ImageOver(q.Context(), rgbaInt, shape, pixels(12)))(t)
	b := cltest.Keep(cl.NewImage[[4]int32](q.Context(), rgbaInt, shape))(t)
	at := func(x, y, width, height int) cl.Box { return cl.Box{Origin: []int{x, y}, Size: []int{width, height}} }
	buffer := zeros[[4]int32](t, q, 3)
	ok(t, b.Fill(q, cl.Box{}, [4]float64{-1}))
	ok(t, b.Copy(q, []int{0, 1}, a, at(2, 0, 2, 2)))
	ok(t, b.Write(q, at(3, 0, 1, 1), [][4]int32{{50}}))
	ok(t, a.CopyToBuffer(q, cl.Box{Origin: []int{2, 2}}, buffer, 1))
	ok(t, b.CopyFromBuffer(q, at(2, 1, 1, 2), buffer, 1))
	mapping := cltest.Keep(b.Map(q, at(3, 1, 1, 2), cl.MapReadWrite))(t)
	mapping.Row(1, 0)[0][0] = 60
	ok(t, mapping.Close())
	ok(t, b.Migrate(q, 0))
	got := make([][4]int32, 12)
	written := cltest.Keep(b.WriteAsync(q, at(0, 0, 1, 1), [][4]int32{{70}}))(t)
	ok(t, cltest.Keep(b.ReadAsync(q, cl.Box{}, got, written))(t).Wait(t.Context()))
	equal(t, reds(got), []int32{70, -1, -1, 50, 2, 3, 10, -1, 6, 7, 11, 60})

	ok(t, b.Read(q, at(1, 1, 0, 2), nil))
	refused(t, b.Read(q, cl.Box{}, got[1:]), "12 elements", "has 11")
	refused(t, b.Read(q, at(3, 0, 2, 1), got[:2]), "does not fit")
	refused(t, b.Read(q, cl.Box{Origin: []int{1}}, got), "2 numbers")
	refused(t, b.Fill(q, cl.Box{}, [4]float64{0.5}), "0.5")
	refused(t, a.CopyToBuffer(q, cl.Box{}, buffer, 0), "do not fit")
	is(t, b.Copy(q, []int{1, 1}, b, at(0, 0, 2, 2)), cl.MemCopyOverlap)
}

func TestImageRefusesWhatCannotBeMade(t *testing.T) {
	c := imageQueue(t).Context()
	square := cl.ImageShape{Width: 2, Height: 2}
	refused(t, failure(cl.NewImage[uint8](c, rgbaFloat, square)), "uint8", "RGBA float")
	refused(t, failure(cl.NewImage[[3]float32](c, rgbaFloat, square)), "neither a channel nor a pixel")
	refused(t, failure(cl.NewImage[float32](c, cl.ImageFormat{}, square)), "not an image format")
	refused(t, failure(cl.NewImage[float32](c, rgbaFloat, cl.ImageShape{Width: 2, Depth: 2})), "no image has the shape")
	refused(t, failure(cl.ImageFrom(c, rgbaFloat, square, make([]float32, 4))), "16 elements, not 4")
	is(t, failure(cl.NewImage[float32](c, rgbaFloat, cl.ImageShape{Width: 1 << 30, Height: 1})), cl.InvalidImageSize)
	is(t, failure(cl.ImageFromGo[uint8](c, image.NewUniform(color.White), cl.OrderRGBA)), cl.InvalidImageSize)
	refused(t, failure(cl.ImageFromGo[uint8](c, nil, cl.OrderRGBA)), "nil")
	refused(t, failure(c.NewSampler(cl.SamplerInfo{Addressing: cl.AddressRepeat})), "Normalized")
}

func TestTwoDimensionalImageInABuffer(t *testing.T) {
	q := imageQueue(t)
	width := max(q.Device().Info().ImagePitchAlignment, 4)
	m, err := upload(t, q, pixels(2*width)).Image(rgbaInt, cl.ImageShape{Width: width, Height: 2})
	needs(t, q.Device().HasExtension("cl_khr_image2d_from_buffer"), err)
	defer m.Close()
	got := make([][4]int32, 1)
	ok(t, m.Read(q, cl.Box{Origin: []int{1, 1}, Size: []int{1, 1}}, got))
	equal(t, reds(got), []int32{int32(width + 1)})
}

const blendSource = `
kernel void blend(global float4 *out, read_only image2d_t m, sampler_t s) { *out = read_imagef(m, s, (float2)(1.375f, 0.5f)); }
kernel void pick(global float4 *out, read_only image1d_buffer_t m) { out[1] = read_imagef(m, 0); }`

func TestSamplerArgumentFiltersAGoImage(t *testing.T) {
	q := imageQueue(t)
	picture := image.NewNRGBA(image.Rect(5, 5, 7, 6))
	picture.Set(5, 5, color.NRGBA{R: 255, A: 255})
	picture.Set(6, 5, color.NRGBA{B: 255, A: 255})
	m := cltest.Keep(cl.ImageFromGo[float32](q.Context(), picture, cl.OrderRGBA))(t)
	info := cl.SamplerInfo{Normalized: true, Addressing: cl.AddressRepeat, Filter: cl.FilterLinear}
	s := cltest.Keep(q.Context().NewSampler(info))(t)
	equal(t, cltest.Keep(cl.SamplerFromHandle(q.Context(), s.Handle()))(t).Info(), info)
	k, out := kernel(t, build(t, q, blendSource), "blend"), zeros[float32](t, q, 4)
	ok(t, k.Launch(q, cl.Global(1), out, m, s))
	equal(t, download(t, q, out), []float32{0.75, 0, 0.25, 1})
	refused(t, k.Launch(q, cl.Global(1), out, m, 1), "sampler_t s", "int")
	refused(t, k.Launch(q, cl.Global(1), out, s, s), "image2d_t m", "Sampler")
}

func roundTrip[T uint8 | uint16 | float32](t *testing.T, q *cl.Queue, src image.Image, order cl.ChannelOrder) image.Image {
	t.Helper()
	got, err := cltest.Keep(cl.ImageFromGo[T](q.Context(), src, order))(t).GoImage(q)
	ok(t, err)
	return got
}

func TestGoImagesRoundTrip(t *testing.T) {
	q := imageQueue(t)
	bounds := image.Rect(0, 0, 3, 2)
	narrow, wide, gray := image.NewNRGBA(bounds), image.NewNRGBA64(bounds), image.NewGray(bounds)
	for _, pix := range [][]byte{narrow.Pix, wide.Pix, gray.Pix} {
		for i := range pix {
			pix[i] = byte(200 - 67*i) // alpha is nearly zero in places
		}
	}
	equal[image.Image](t, roundTrip[uint8](t, q, narrow, cl.OrderRGBA), narrow)
	equal[image.Image](t, roundTrip[uint8](t, q, narrow, cl.OrderBGRA), narrow)
	equal[image.Image](t, roundTrip[uint16](t, q, wide, cl.OrderRGBA), wide)
	equal[image.Image](t, roundTrip[float32](t, q, wide, cl.OrderRGBA), wide)
	equal[image.Image](t, roundTrip[uint8](t, q, gray, cl.OrderR), gray)

	premultiplied := image.NewRGBA(image.Rect(0, 0, 1, 1))
	premultiplied.SetRGBA(0, 0, color.RGBA{R: 51, G: 0, B: 17, A: 51})
	got := make([]uint8, 4)
	ok(t, cltest.Keep(cl.ImageFromGo[uint8](q.Context(), premultiplied, cl.OrderBGRA))(t).Read(q, cl.Box{}, got))
	equal(t, got, []uint8{85, 0, 255, 51})
	refused(t, failure(cltest.Keep(cl.NewImage[int32](q.Context(), rgbaInt, cl.ImageShape{Width: 1}))(t).GoImage(q)), "RGBA int32")
}

func TestSamplerAndImageMayBeClosedUnderAQueuedKernel(t *testing.T) {
	q := imageQueue(t)
	if !inChild() && q.Device().Traits().Kind == cl.CPU {
		// With these, the C library overwrites what the driver frees.
		ok(t, failure(child(t, "GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=165")))
		return
	}
	c := q.Context()
	m := cltest.Keep(cl.ImageFrom(c, rgbaFloat, cl.ImageShape{Width: 2, Height: 1}, []float32{1, 0, 0, 1, 0, 0, 1, 1}))(t)
	s := cltest.Keep(c.NewSampler(cl.SamplerInfo{Normalized: true, Addressing: cl.AddressRepeat, Filter: cl.FilterLinear}))(t)
	k, out := kernel(t, build(t, q, blendSource), "blend"), zeros[float32](t, q, 8)
	b := upload(t, q, []float32{1, 2, 3, 4})
	line := cltest.Keep(b.Image(rgbaFloat, cl.ImageShape{Width: 1}))(t)
	gate := cltest.Keep(c.NewUserEvent())(t)
	ok(t, k.Launch(q, cl.Global(1), out, m, s, cl.After(gate.Event)))
	ok(t, kernel(t, k.Program(), "pick").Launch(q, cl.Global(1), out, line))
	ok(t, errors.Join(s.Close(), m.Close(), k.Close(), line.Close(), b.Close()))
	ok(t, gate.Complete())
	equal(t, download(t, q, out), []float32{0.75, 0, 0.25, 1, 1, 2, 3, 4})
}

func TestImageCopiesReachSubBuffers(t *testing.T) {
	q := imageQueue(t)
	whole := upload(t, q, count[float32](2048))
	part := cltest.Keep(whole.Sub(1024, 8))(t)
	m := cltest.Keep(cl.NewImage[float32](q.Context(), rgbaFloat, cl.ImageShape{Width: 1, Height: 1}))(t)
	ok(t, m.CopyFromBuffer(q, cl.Box{}, part, 0))
	ok(t, m.CopyToBuffer(q, cl.Box{}, part, 4))
	equal(t, download(t, q, whole)[1027:1033], []float32{1027, 1024, 1025, 1026, 1027, 1032})
}

func TestImageInABufferIsFilledAndCopiedOrRefused(t *testing.T) {
	q := imageQueue(t)
	m, out := cltest.Keep(zeros[float32](t, q, 4).Image(rgbaFloat, cl.ImageShape{Width: 1}))(t), zeros[float32](t, q, 4)
	fill, copied := m.Fill(q, cl.Box{}, [4]float64{1, 2, 3, 4}), m.CopyToBuffer(q, cl.Box{}, out, 0)
	if traits := q.Device().Traits(); traits.Family == cl.PoCL && !traits.DriverVersion.AtLeast(7, 0) {
		is(t, fill, errors.ErrUnsupported)
		is(t, copied, errors.ErrUnsupported)
		return
	}
	ok(t, errors.Join(fill, copied))
	equal(t, download(t, q, out), []float32{1, 2, 3, 4})
}
