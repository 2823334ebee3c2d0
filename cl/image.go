package cl

import (
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"github.com/clove/clove/internal/driver"
)

// An Image is device memory that kernels reach through read_image and
// write_image. T is one channel, such as uint8, or one pixel, such as [4]uint8.
type Image[T any] struct {
	_      [0]*T
	mem    memory
	format ImageFormat
	shape  ImageShape
	kind   ImageKind
	users  *queueSet // from outlastKernels
}

// An imageStorage says what a new image's pixels come from or lie in.
type imageStorage struct {
	use    MemFlags // useHost, copyHost or zero
	host   unsafe.Pointer
	buffer *memory
	length int // elements in host or buffer
}

// NewImage allocates an image, whose pixels are undefined. A format that the
// device lacks is [errors.ErrUnsupported].
func NewImage[T any](c *Context, format ImageFormat, shape ImageShape, flags ...MemFlags) (*Image[T], error) {
	return newImage[T]("NewImage", c, format, shape, imageStorage{}, flags)
}

// ImageFrom returns an image that holds a copy of data, row after row.
func ImageFrom[T any](c *Context, format ImageFormat, shape ImageShape, data []T, flags ...MemFlags) (*Image[T], error) {
	return newImage[T]("ImageFrom", c, format, shape, imageStorage{use: copyHost, host: first(data), length: len(data)}, flags)
}

// ImageOver is to ImageFrom what [BufferOver] is to BufferFrom.
func ImageOver[T any](c *Context, format ImageFormat, shape ImageShape, data []T, flags ...MemFlags) (*Image[T], error) {
	m, err := newImage[T]("ImageOver", c, format, shape, imageStorage{use: useHost, host: first(data), length: len(data)}, flags)
	if err == nil {
		err = m.mem.pinUntilDestroyed(first(data))
	}
	if err != nil {
		return nil, err
	}
	return m, nil
}

// Image returns an image whose pixels are the buffer's first elements: an
// image1d_buffer_t, or an image2d_t where the device has
// cl_khr_image2d_from_buffer.
func (b *Buffer[T]) Image(format ImageFormat, shape ImageShape) (*Image[T], error) {
	const name = "Buffer.Image"
	o, err := b.memory().ref().acquire(name, "buffer")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	c := b.mem.context.reopen()
	defer c.Close()
	m, err := newImage[T](name, c, format, shape, imageStorage{buffer: &b.mem, length: b.Len()}, []MemFlags{b.mem.flags &^ AllocHost})
	if err == nil {
		m.mem.context = b.mem.context
	}
	return m, err
}

// imageDescriptor is cl_image_desc.
type imageDescriptor struct {
	kind                                               ImageKind
	width, height, depth, layers, rowPitch, slicePitch int
	mipLevels, samples                                 uint32
	buffer                                             uintptr
}

func newImage[T any](name string, c *Context, format ImageFormat, shape ImageShape, storage imageStorage, flags []MemFlags) (*Image[T], error) {
	o, err := c.ref().acquire(name, "context")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	if err := format.checkPixel(name, reflect.TypeFor[T]()); err != nil {
		return nil, err
	}
	all, err := memFlags(name, flags)
	if err != nil {
		return nil, err
	}
	m := &Image[T]{format: format, shape: shape, kind: shape.kind()}
	if storage.buffer != nil && m.kind == Image1D {
		m.kind = Image1DBuffer
	}
	size, err := m.check(name, c, storage, all)
	if err != nil {
		return nil, err
	}
	descriptor := imageDescriptor{kind: m.kind, width: shape.Width, height: shape.Height, depth: shape.Depth, layers: shape.Layers}
	parent := o
	if storage.buffer != nil {
		parent = storage.buffer.handle.obj
		descriptor.buffer, m.mem.owner = parent.raw, storage.buffer.owner
	}
	defer c.recordUpload(storage.use, size)()
	raw, err := create(c.api, driver.CreateImage, o.raw, uintptr(all|storage.use),
		uintptr(unsafe.Pointer(&format)), uintptr(unsafe.Pointer(&descriptor)), uintptr(storage.host))
	if err != nil {
		return nil, err
	}
	m.mem.context, m.mem.size, m.mem.flags, m.mem.root = c, size, all, raw
	image := &object{api: c.api, raw: raw, release: driver.ReleaseMemObject, parent: parent}
	if storage.buffer != nil {
		m.users = c.outlastKernels(image)
	}
	m.mem.handle.own(image)
	return m, nil
}

// check returns the bytes in an image that is yet to be made, if it can be.
func (m *Image[T]) check(name string, c *Context, storage imageStorage, flags MemFlags) (int, error) {
	d, err := c.imageDevice(name)
	if err != nil {
		return 0, err
	}
	s, most := m.shape, largestImage(m.kind, &d.info)
	switch {
	case m.kind == 0:
		return 0, refuse(name, "no image has the shape %+v", s)
	case s.Width > most.Width || s.Height > most.Height || s.Depth > most.Depth || s.Layers > most.Layers:
		return 0, refuseAs(InvalidImageSize, name, "%+v exceeds the %+v of %s", s, most, d)
	case storage.use == useHost && flags&AllocHost != 0:
		return 0, refuse(name, "AllocHost cannot be used with the caller's own memory")
	case storage.buffer == nil || m.kind == Image1DBuffer:
	case m.kind != Image2D:
		return 0, refuse(name, "an %s cannot lie in a buffer", m.kind)
	case !d.HasExtension("cl_khr_image2d_from_buffer") && d.info.NumericVersion.Major != 2:
		return 0, unsupported(name, "%s has no two-dimensional images in buffers", d)
	case s.Width%max(d.info.ImagePitchAlignment, 1) != 0:
		return 0, refuse(name, "the width %d must be a multiple of %d on %s", s.Width, d.info.ImagePitchAlignment, d)
	}
	n := m.format.PixelSize() / sizeOf[T]()
	for _, extent := range s.extents() {
		n = mulAdd(n, extent, 0)
	}
	if storage.use != 0 && storage.length != n || storage.buffer != nil && storage.length < n {
		return 0, refuse(name, "%v pixels of %s are %d elements, not %d", s.extents(), m.format, n, storage.length)
	}
	formats, err := c.ImageFormats(m.kind, flags)
	if err != nil {
		return 0, err
	}
	if !slices.Contains(formats, m.format) {
		return 0, unsupported(name, "%s has no %s in the format %s; choose one of Context.ImageFormats", d, m.kind, m.format)
	}
	return allocationSize[T](name, c, n)
}

// ImageFromHandle returns an Image for another library's cl_mem in c.
func ImageFromHandle[T any](c *Context, image uintptr) (*Image[T], error) {
	const name = "ImageFromHandle"
	m := new(Image[T])
	err := adoptMemory[T](name, c, image, &m.mem, func(mem memInfo) error {
		if m.kind = ImageKind(mem.Type); m.kind < Image2D || m.kind > Image1DBuffer {
			return refuse(name, "the handle is not an image")
		}
		var info struct {
			Format uint64 `cl:"CL_IMAGE_FORMAT,0x1110"`
			Width  int    `cl:"CL_IMAGE_WIDTH,0x1114"`
			Height int    `cl:"CL_IMAGE_HEIGHT,0x1115"`
			Depth  int    `cl:"CL_IMAGE_DEPTH,0x1116"`
			Layers int    `cl:"CL_IMAGE_ARRAY_SIZE,0x1117"`
		}
		if err := ask(c.api, driver.GetImageInfo, image).fill(&info, nil); err != nil {
			return err
		}
		m.format = ImageFormat{ChannelOrder(info.Format), ChannelType(info.Format >> 32)}
		// For a dimension that the image lacks, some drivers answer 1.
		m.shape.Width = info.Width
		if m.kind == Image2D || m.kind == Image3D || m.kind == Image2DArray {
			m.shape.Height = info.Height
		}
		if m.kind == Image3D {
			m.shape.Depth = info.Depth
		}
		if m.kind == Image1DArray || m.kind == Image2DArray {
			m.shape.Layers = info.Layers
		}
		return m.format.checkPixel(name, reflect.TypeFor[T]())
	})
	if err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Image[T]) memory() *memory {
	if m == nil {
		return nil
	}
	return &m.mem
}

// Format returns the layout of the pixels.
func (m *Image[T]) Format() ImageFormat { return orZero(m).format }

// Shape returns the image's size.
func (m *Image[T]) Shape() ImageShape { return orZero(m).shape }

// Kind returns the image's type in OpenCL C.
func (m *Image[T]) Kind() ImageKind { return orZero(m).kind }

// Flags returns the flags that the image was made with.
func (m *Image[T]) Flags() MemFlags { return orZero(m).mem.flags }

// Context returns the image's context.
func (m *Image[T]) Context() *Context { return orZero(m).mem.context }

// Handle returns the cl_mem. It is valid until Close.
func (m *Image[T]) Handle() uintptr { return m.memory().ref().raw() }

// Close releases the image. Queued commands and mappings keep it until they end.
func (m *Image[T]) Close() error { return m.memory().ref().close() }

func (m *Image[T]) argument(p Param, _ cType) (*otherArg, error) {
	declared := strings.Replace(p.Type, "_depth", "", 1)
	builtin := strings.HasPrefix(declared, "image") && strings.HasSuffix(declared, "_t")
	switch {
	case p.Space != 0 && !p.isImage() || builtin && declared != m.kind.String():
		return nil, mismatch("an %s", m.kind)
	case m.mem.flags&ReadOnly != 0 && p.Access != AccessReadOnly && p.Access != 0,
		m.mem.flags&WriteOnly != 0 && p.Access != AccessWriteOnly && p.Access != 0:
		return nil, mismatch("a %s image", m.mem.flags&kernelAccess)
	}
	return &otherArg{handle: &m.mem.handle, context: m.mem.context, what: "image", owner: m.mem.owner, users: m.users, size: m.mem.size}, nil
}
