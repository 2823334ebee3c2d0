package cl

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/clove/clove/internal/driver"
)

// ChannelOrder is the channels of a pixel, in the order of memory.
type ChannelOrder uint32

// The channel orders. An x is padding.
const (
	OrderR ChannelOrder = 0x10B0 + iota
	OrderA
	OrderRG
	OrderRA
	OrderRGB
	OrderRGBA
	OrderBGRA
	OrderARGB
	OrderIntensity
	OrderLuminance
	OrderRx
	OrderRGx
	OrderRGBx
	OrderDepth
	OrderDepthStencil
	OrderSRGB
	OrderSRGBx
	OrderSRGBA
	OrderSBGRA
	OrderABGR
)

// String names the order.
func (o ChannelOrder) String() string {
	return enumName(o, OrderR, "R", "A", "RG", "RA", "RGB", "RGBA", "BGRA", "ARGB", "Intensity", "Luminance",
		"Rx", "RGx", "RGBx", "Depth", "DepthStencil", "sRGB", "sRGBx", "sRGBA", "sBGRA", "ABGR")
}

// channels returns zero for an order that is not known.
func (o ChannelOrder) channels() int {
	switch o {
	case OrderR, OrderA, OrderIntensity, OrderLuminance, OrderDepth:
		return 1
	case OrderRG, OrderRA, OrderRx, OrderDepthStencil:
		return 2
	case OrderRGB, OrderRGx, OrderSRGB:
		return 3
	case OrderRGBA, OrderBGRA, OrderARGB, OrderABGR, OrderRGBx, OrderSRGBx, OrderSRGBA, OrderSBGRA:
		return 4
	}
	return 0
}

// ChannelType is how a channel is stored. A kernel reads the normalised types as
// floats from 0, or from -1, to 1.
type ChannelType uint32

// The channel types. Those with a list of bit counts pack a pixel in one integer.
const (
	ChannelSNorm8 ChannelType = 0x10D0 + iota
	ChannelSNorm16
	ChannelUNorm8
	ChannelUNorm16
	ChannelUNorm565
	ChannelUNorm555
	ChannelUNorm101010
	ChannelInt8
	ChannelInt16
	ChannelInt32
	ChannelUint8
	ChannelUint16
	ChannelUint32
	ChannelHalf
	ChannelFloat
	ChannelUNorm24
	ChannelUNorm1010102
)

// String names the type.
func (t ChannelType) String() string {
	return enumName(t, ChannelSNorm8, "snorm8", "snorm16", "unorm8", "unorm16", "unorm565", "unorm555", "unorm101010",
		"int8", "int16", "int32", "uint8", "uint16", "uint32", "half", "float", "unorm24", "unorm1010102")
}

var channelStorage = map[ChannelType]struct {
	scalar string
	packed bool
}{
	ChannelSNorm8: {scalar: "char"}, ChannelSNorm16: {scalar: "short"},
	ChannelUNorm8: {scalar: "uchar"}, ChannelUNorm16: {scalar: "ushort"},
	ChannelInt8: {scalar: "char"}, ChannelInt16: {scalar: "short"}, ChannelInt32: {scalar: "int"},
	ChannelUint8: {scalar: "uchar"}, ChannelUint16: {scalar: "ushort"}, ChannelUint32: {scalar: "uint"},
	ChannelHalf: {scalar: "half"}, ChannelFloat: {scalar: "float"},
	ChannelUNorm565: {"ushort", true}, ChannelUNorm555: {"ushort", true},
	ChannelUNorm101010: {"uint", true}, ChannelUNorm24: {"uint", true}, ChannelUNorm1010102: {"uint", true},
}

// ImageFormat is the layout of a pixel.
type ImageFormat struct {
	Order ChannelOrder
	Type  ChannelType
}

// String returns the order and the type, such as "RGBA unorm8".
func (f ImageFormat) String() string { return f.Order.String() + " " + f.Type.String() }

// PixelSize returns the bytes in a pixel, or zero for an unknown format.
func (f ImageFormat) PixelSize() int {
	storage, ok := channelStorage[f.Type]
	if !ok || f.Order.channels() == 0 {
		return 0
	}
	size := int(scalarTypes[storage.scalar].Size())
	if storage.packed {
		return size
	}
	return size * f.Order.channels()
}

// checkPixel checks that t is one channel or one pixel of the format.
func (f ImageFormat) checkPixel(call string, t reflect.Type) error {
	if f.PixelSize() == 0 {
		return refuse(call, "%s is not an image format", f)
	}
	scalar := channelStorage[f.Type].scalar
	if !takesScalar(scalar, t) || isComposite(t) && int(t.Size()) != f.PixelSize() {
		return refuse(call, "%s is neither a channel nor a pixel of %s, whose channels are %s", t, f, scalarTypes[scalar])
	}
	return nil
}

// ImageKind is an image's type in OpenCL C.
type ImageKind uint32

// The kinds of image.
const (
	Image2D ImageKind = 0x10F1 + iota
	Image3D
	Image2DArray
	Image1D
	Image1DArray
	Image1DBuffer
)

// String returns the type's name, such as "image2d_t".
func (k ImageKind) String() string {
	return enumName(k, Image2D, "image2d_t", "image3d_t", "image2d_array_t", "image1d_t", "image1d_array_t", "image1d_buffer_t")
}

// ImageShape is an image's size in pixels. The dimensions that it lacks are zero:
// {Width: w, Layers: n} is an array of n one-dimensional images.
type ImageShape struct{ Width, Height, Depth, Layers int }

// kind returns zero for a shape that no image has.
func (s ImageShape) kind() ImageKind {
	switch {
	case s.Width < 1 || min(s.Height, s.Depth, s.Layers) < 0 || s.Depth > 0 && (s.Height == 0 || s.Layers > 0):
		return 0
	case s.Depth > 0:
		return Image3D
	case s.Height > 0 && s.Layers > 0:
		return Image2DArray
	case s.Height > 0:
		return Image2D
	case s.Layers > 0:
		return Image1DArray
	}
	return Image1D
}

// extents lists the dimensions that the image has. Layers come last.
func (s ImageShape) extents() []int {
	return slices.DeleteFunc([]int{s.Width, s.Height, s.Depth, s.Layers}, func(n int) bool { return n == 0 })
}

func largestImage(kind ImageKind, d *DeviceInfo) ImageShape {
	switch kind {
	case Image3D:
		return ImageShape{Width: d.Image3DMaxWidth, Height: d.Image3DMaxHeight, Depth: d.Image3DMaxDepth}
	case Image1DBuffer:
		return ImageShape{Width: d.ImageMaxBufferSize}
	}
	return ImageShape{Width: d.Image2DMaxWidth, Height: d.Image2DMaxHeight, Layers: d.ImageMaxArraySize}
}

// imageDevice returns a device of the context that has images.
func (c *Context) imageDevice(call string) (*Device, error) {
	for _, d := range c.devices {
		if d.info.ImageSupport {
			return d, nil
		}
	}
	return nil, unsupported(call, "%s has no images", c.devices[0])
}

// ImageFormats lists the formats that images of a kind can have in this context,
// with the given flags.
func (c *Context) ImageFormats(kind ImageKind, flags ...MemFlags) ([]ImageFormat, error) {
	const name = "Context.ImageFormats"
	o, err := c.ref().acquire(name, "context")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	if _, err := c.imageDevice(name); err != nil {
		return nil, err
	}
	all, err := memFlags(name, flags)
	if err != nil {
		return nil, err
	}
	if kind < Image2D || kind > Image1DBuffer {
		return nil, refuse(name, "%s is not a kind of image", kind)
	}
	if all &= kernelAccess; all == 0 {
		all = ReadWrite
	}
	var n uint32
	err = call(c.api, driver.GetSupportedImageFormats, o.raw, uintptr(all), uintptr(kind), 0, 0, uintptr(unsafe.Pointer(&n)))
	if err != nil || n == 0 {
		return nil, err
	}
	formats := make([]ImageFormat, n)
	if err := call(c.api, driver.GetSupportedImageFormats, o.raw, uintptr(all), uintptr(kind), uintptr(n), uintptr(first(formats)), 0); err != nil {
		return nil, err
	}
	return formats, nil
}
