package cl

import (
	"image"
	"image/color"
	"math"
	"reflect"
	"unsafe"
)

// The channels of color.NRGBA64, and its brightness.
const (
	red = iota
	green
	blue
	alpha
	gray
)

// goChannels says what each channel of a pixel holds, for the orders that an
// image.Image can have.
var goChannels = map[ChannelOrder][]int{
	OrderR: {gray}, OrderIntensity: {gray}, OrderLuminance: {gray}, OrderA: {alpha},
	OrderRGBA: {red, green, blue, alpha}, OrderSRGBA: {red, green, blue, alpha},
	OrderBGRA: {blue, green, red, alpha}, OrderSBGRA: {blue, green, red, alpha},
	OrderARGB: {alpha, red, green, blue}, OrderABGR: {alpha, blue, green, red},
}

// ImageFromGo copies a Go image to a two-dimensional Image, whose channels
// kernels read as floats from 0 to 1, not multiplied by alpha. T chooses among
// the types unorm8, unorm16 and float. The orders R, Intensity and Luminance hold
// the picture in gray. The first pixel of src's bounds becomes (0, 0).
func ImageFromGo[T uint8 | uint16 | float32](c *Context, src image.Image, order ChannelOrder, flags ...MemFlags) (*Image[T], error) {
	const name = "ImageFromGo"
	channels, ok := goChannels[order]
	if !ok {
		return nil, refuse(name, "a Go image cannot have the order %s", order)
	}
	if v := reflect.ValueOf(src); src == nil || v.Kind() == reflect.Pointer && v.IsNil() || src.Bounds().Empty() {
		return nil, refuse(name, "the image is nil or empty")
	}
	o, err := c.ref().acquire(name, "context")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	bounds := src.Bounds()
	format := ImageFormat{order, map[int]ChannelType{1: ChannelUNorm8, 2: ChannelUNorm16, 4: ChannelFloat}[sizeOf[T]()]}
	shape := ImageShape{Width: bounds.Dx(), Height: bounds.Dy()}
	// Some images, such as image.Uniform, are far too large to walk.
	size, err := (&Image[T]{format: format, shape: shape, kind: Image2D}).check(name, c, imageStorage{}, union(flags))
	if err != nil {
		return nil, err
	}
	data := make([]T, 0, size/sizeOf[T]())
	for y := bounds.Min.Y; y < bounds.Max.Y; y++ {
		for x := bounds.Min.X; x < bounds.Max.X; x++ {
			pixel := straightColor(src, x, y)
			for _, channel := range channels {
				data = append(data, fromUNorm16[T](pixel[channel]))
			}
		}
	}
	return newImage[T](name, c, format, shape, imageStorage{use: copyHost, host: first(data), length: len(data)}, flags)
}

// straightColor returns a pixel's channels, not multiplied by alpha. The color
// package's own conversion multiplies first, which loses nearly transparent colours.
func straightColor(src image.Image, x, y int) [5]uint16 {
	var c color.NRGBA64
	switch pixel := src.At(x, y).(type) {
	case color.NRGBA:
		c = color.NRGBA64{R: uint16(pixel.R) * 257, G: uint16(pixel.G) * 257, B: uint16(pixel.B) * 257, A: uint16(pixel.A) * 257}
	default:
		c = color.NRGBA64Model.Convert(pixel).(color.NRGBA64)
	}
	// The weights of ITU-R BT.601, in 65536ths.
	brightness := (19595*uint32(c.R) + 38470*uint32(c.G) + 7471*uint32(c.B) + 1<<15) >> 16
	return [5]uint16{c.R, c.G, c.B, c.A, uint16(brightness)}
}

func fromUNorm16[T uint8 | uint16 | float32](v uint16) T {
	switch sizeOf[T]() {
	case 1:
		return T((uint32(v) + 128) / 257)
	case 2:
		return T(v)
	}
	return T(float32(v) / math.MaxUint16)
}

// GoImage downloads a one- or two-dimensional image whose channels are unsigned
// integers of 8 or 16 bits, normalised or not, or floats, which are clamped to
// the range 0 to 1. The result is an *image.Gray, *image.Alpha or *image.NRGBA,
// or for wider channels the 16-bit form of one of these.
func (m *Image[T]) GoImage(q *Queue, options ...Option) (image.Image, error) {
	const name = "Image.GoImage"
	o, err := m.memory().ref().acquire(name, "image")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	channels, storage := goChannels[m.format.Order], channelStorage[m.format.Type]
	if m.shape.Depth > 0 || m.shape.Layers > 0 || channels == nil || storage.packed ||
		storage.scalar != "uchar" && storage.scalar != "ushort" && storage.scalar != "float" {
		return nil, refuse(name, "an %s of %s has no form as a Go image; use Read", m.kind, m.format)
	}
	bounds := image.Rect(0, 0, m.shape.Width, max(m.shape.Height, 1))
	data := make([]T, bounds.Dx()*bounds.Dy()*m.format.PixelSize()/sizeOf[T]())
	if err := m.Read(q, Box{}, data, options...); err != nil {
		return nil, err
	}

	dst, pix := newGoImage(bounds, channels[0], len(channels), storage.scalar != "uchar")
	values := bounds.Dx() * bounds.Dy() * len(channels)
	for i := range values {
		at := i
		if len(channels) == 4 {
			at = i&^3 + channels[i&3]
		}
		var v uint16
		switch storage.scalar {
		case "uchar":
			pix[at] = bytesOf(data)[i]
			continue
		case "ushort":
			v = unsafe.Slice((*uint16)(first(data)), values)[i]
		default:
			if x := unsafe.Slice((*float32)(first(data)), values)[i]; x > 0 { // NaN becomes 0
				v = uint16(math.Round(float64(min(x, 1)) * math.MaxUint16))
			}
		}
		pix[2*at], pix[2*at+1] = byte(v>>8), byte(v)
	}
	return dst, nil
}

func newGoImage(bounds image.Rectangle, firstChannel, channels int, wide bool) (image.Image, []byte) {
	switch {
	case channels == 4 && wide:
		m := image.NewNRGBA64(bounds)
		return m, m.Pix
	case channels == 4:
		m := image.NewNRGBA(bounds)
		return m, m.Pix
	case firstChannel == alpha && wide:
		m := image.NewAlpha16(bounds)
		return m, m.Pix
	case firstChannel == alpha:
		m := image.NewAlpha(bounds)
		return m, m.Pix
	case wide:
		m := image.NewGray16(bounds)
		return m, m.Pix
	}
	m := image.NewGray(bounds)
	return m, m.Pix
}
