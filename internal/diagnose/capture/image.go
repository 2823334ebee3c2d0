package capture

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/nd"
)

// ImageType describes an image, in the words that package cl prints.
type ImageType struct {
	Type    string `json:"type"`    // such as "image2d_t"
	Order   string `json:"order"`   // such as "RGBA"
	Channel string `json:"channel"` // such as "unorm8"
}

// SamplerModes describes a sampler, in the words that package cl prints.
type SamplerModes struct {
	Normalized bool   `json:"normalized"`
	Addressing string `json:"addressing"`
	Filter     string `json:"filter"`
}

// named returns the constant from first to last that prints as name.
func named[T interface {
	~uint32
	fmt.Stringer
}](name string, first, last T) (T, error) {
	var names []string
	for c := first; c <= last; c++ {
		if names = append(names, c.String()); c.String() == name {
			return c, nil
		}
	}
	return 0, fmt.Errorf("%q is none of %s", name, strings.Join(names, ", "))
}

func (s *SamplerModes) info() (cl.SamplerInfo, error) {
	if s == nil {
		return cl.SamplerInfo{}, errors.New("the sampler has no modes")
	}
	addressing, err1 := named(s.Addressing, cl.AddressNone, cl.AddressMirroredRepeat)
	filter, err2 := named(s.Filter, cl.FilterNearest, cl.FilterLinear)
	return cl.SamplerInfo{Normalized: s.Normalized, Addressing: addressing, Filter: filter}, errors.Join(err1, err2)
}

var channelTypes = map[cl.ChannelType]nd.DType{
	cl.ChannelSNorm8: nd.Int8, cl.ChannelSNorm16: nd.Int16, cl.ChannelUNorm8: nd.Uint8, cl.ChannelUNorm16: nd.Uint16,
	cl.ChannelInt8: nd.Int8, cl.ChannelInt16: nd.Int16, cl.ChannelInt32: nd.Int32,
	cl.ChannelUint8: nd.Uint8, cl.ChannelUint16: nd.Uint16, cl.ChannelUint32: nd.Uint32,
	cl.ChannelHalf: nd.Float16, cl.ChannelFloat: nd.Float32,
	cl.ChannelUNorm565: nd.Uint16, cl.ChannelUNorm555: nd.Uint16,
	cl.ChannelUNorm101010: nd.Uint32, cl.ChannelUNorm24: nd.Uint32, cl.ChannelUNorm1010102: nd.Uint32,
}

// ChannelDType returns the element type of an image with the named type of channel.
func ChannelDType(name string) (nd.DType, error) {
	channel, err := named(name, cl.ChannelSNorm8, cl.ChannelUNorm1010102)
	return channelTypes[channel], err
}

// axes lists the extents that a kind of image has, outermost first.
func axes(kind cl.ImageKind, s *cl.ImageShape) []*int {
	return map[cl.ImageKind][]*int{
		cl.Image1D: {&s.Width}, cl.Image1DBuffer: {&s.Width}, cl.Image1DArray: {&s.Layers, &s.Width},
		cl.Image2D: {&s.Height, &s.Width}, cl.Image2DArray: {&s.Layers, &s.Height, &s.Width},
		cl.Image3D: {&s.Depth, &s.Height, &s.Width},
	}[kind]
}

// ImageDims returns the dimensions of an image type of OpenCL C, or zero for any other name.
func ImageDims(typeName string) int {
	kind, _ := named(typeName, cl.Image2D, cl.Image1DBuffer)
	return len(axes(kind, new(cl.ImageShape)))
}

// layout checks that an array can be an image of this type. Its last axis is a pixel.
func (t *ImageType) layout(data *Array) (format cl.ImageFormat, shape cl.ImageShape, err error) {
	if t == nil {
		return format, shape, errors.New("the image has no type")
	}
	kind, err1 := named(t.Type, cl.Image2D, cl.Image1DBuffer)
	order, err2 := named(t.Order, cl.OrderR, cl.OrderABGR)
	channel, err3 := named(t.Channel, cl.ChannelSNorm8, cl.ChannelUNorm1010102)
	if err := errors.Join(err1, err2, err3); err != nil {
		return format, shape, err
	}
	format = cl.ImageFormat{Order: order, Type: channel}
	extents := axes(kind, &shape)
	if data.DType != channelTypes[channel] || len(data.Shape) != len(extents)+1 || slices.Contains(data.Shape, 0) ||
		data.Shape[len(extents)]*data.DType.Size() != format.PixelSize() {
		return format, shape, fmt.Errorf("%s cannot be an %s of %s", data, t.Type, format)
	}
	for i, extent := range extents {
		*extent = data.Shape[i]
	}
	return format, shape, nil
}

// anyImage is a cl.Image of any element type.
type anyImage interface {
	io.Closer
	Format() cl.ImageFormat
	Shape() cl.ImageShape
	Kind() cl.ImageKind
	Handle() uintptr
}

// pixels moves a whole image as bytes.
type pixels interface {
	io.Closer
	read(q *cl.Queue, dst []byte) error
	write(q *cl.Queue, src []byte) error
	// image is what a kernel takes.
	image() anyImage
}

type pixelsOf[T any] struct{ *cl.Image[T] }

func (p pixelsOf[T]) image() anyImage { return p.Image }

func (p pixelsOf[T]) read(q *cl.Queue, dst []byte) error {
	if p.Flags()&(cl.HostNoAccess|cl.HostWriteOnly) == 0 {
		return p.Read(q, cl.Box{}, elementsOf[T](dst))
	}
	staged, err := cl.NewBuffer[T](q.Context(), len(elementsOf[T](dst)))
	if err != nil {
		return err
	}
	defer staged.Close()
	if err := errors.Join(p.CopyToBuffer(q, cl.Box{}, staged, 0), q.Barrier()); err != nil {
		return err
	}
	return staged.Bytes().Read(q, 0, dst)
}

func (p pixelsOf[T]) write(q *cl.Queue, src []byte) error {
	return p.Write(q, cl.Box{}, elementsOf[T](src))
}

// An imageOrigin is an image that exists, by its handle, or else one to make.
type imageOrigin struct {
	handle   uintptr
	format   cl.ImageFormat
	shape    cl.ImageShape
	inBuffer bool
}

func (o imageOrigin) open(c *cl.Context) (pixels, error) {
	switch channelTypes[o.format.Type] {
	case nd.Int8:
		return openImage[int8](c, o)
	case nd.Int16:
		return openImage[int16](c, o)
	case nd.Int32:
		return openImage[int32](c, o)
	case nd.Uint8:
		return openImage[uint8](c, o)
	case nd.Uint32:
		return openImage[uint32](c, o)
	case nd.Float32:
		return openImage[float32](c, o)
	}
	return openImage[uint16](c, o)
}

func openImage[T any](c *cl.Context, o imageOrigin) (pixels, error) {
	var p pixelsOf[T]
	var err error
	switch {
	case o.handle != 0:
		p.Image, err = cl.ImageFromHandle[T](c, o.handle)
	case o.inBuffer:
		var b *cl.Buffer[T]
		if b, err = cl.NewBuffer[T](c, o.shape.Width*o.format.PixelSize()/channelTypes[o.format.Type].Size()); err == nil {
			defer b.Close()
			p.Image, err = b.Image(o.format, o.shape)
		}
	default:
		p.Image, err = cl.NewImage[T](c, o.format, o.shape)
	}
	return p, err
}
