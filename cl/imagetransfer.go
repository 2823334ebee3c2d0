package cl

import (
	"math"
	"slices"
	"unsafe"

	"github.com/clove/clove/internal/driver"
)

// A Box is a part of an image, in pixels, with one number for each dimension that
// the image has; the layer of an array comes last. A nil Origin is the image's
// first pixel, and a nil Size reaches to its last, so Box{} is all of it.
type Box struct{ Origin, Size []int }

// A box is a Box that has been checked and padded to three dimensions.
type box struct {
	origin, size [3]int
	elements     int
}

// useBox acquires an image for c and checks a part of it. After an error the
// part is empty.
func (m *Image[T]) useBox(c *command, what string, part Box) (uintptr, *box) {
	raw := c.useMemory(m.memory(), what)
	b := &box{size: [3]int{1, 1, 1}}
	if c.err != nil {
		return 0, b
	}
	extents := m.shape.extents()
	if part.Origin != nil && len(part.Origin) != len(extents) || part.Size != nil && len(part.Size) != len(extents) {
		c.refuse("%+v needs %d numbers for an %s", part, len(extents), m.kind)
		return 0, b
	}
	copy(b.origin[:], part.Origin)
	for i, extent := range extents {
		if b.size[i] = extent - b.origin[i]; part.Size != nil {
			b.size[i] = part.Size[i]
		}
		if !within(b.origin[i], b.size[i], extent) {
			c.refuse("%+v does not fit in the %s of %v pixels", part, what, extents)
			return 0, b
		}
	}
	b.elements = b.size[0] * b.size[1] * b.size[2] * m.format.PixelSize() / sizeOf[T]()
	return raw, b
}

// refuseInBuffer is for the commands that crash PoCL 3.1 if the image lies in a buffer.
func (m *Image[T]) refuseInBuffer(c *command) {
	if c.err == nil && m.kind == Image1DBuffer && m.mem.context.oldPoCL() {
		c.fail(unsupported(c.name, "PoCL before version 7 cannot do this to an %s; fill or copy its buffer instead", m.kind))
	}
}

// Read fills dst with exactly a part of the image, row after row, and waits for that.
func (m *Image[T]) Read(q *Queue, part Box, dst []T, options ...Option) error {
	return m.transfer(q.begin("Image.Read", options), driver.EnqueueReadImage, part, dst, true)
}

// Write sets a part of the image from src, which holds exactly that part, row
// after row. When it returns, src may be changed.
func (m *Image[T]) Write(q *Queue, part Box, src []T, options ...Option) error {
	return m.transfer(q.begin("Image.Write", options), driver.EnqueueWriteImage, part, src, true)
}

// ReadAsync is to Read what [Buffer.ReadAsync] is to Buffer.Read.
func (m *Image[T]) ReadAsync(q *Queue, part Box, dst []T, after ...*Event) (*Event, error) {
	return q.async("Image.ReadAsync", after, func(c *command) error { return m.transfer(c, driver.EnqueueReadImage, part, dst, false) })
}

// WriteAsync is to Write what [Buffer.WriteAsync] is to Buffer.Write.
func (m *Image[T]) WriteAsync(q *Queue, part Box, src []T, after ...*Event) (*Event, error) {
	return q.async("Image.WriteAsync", after, func(c *command) error { return m.transfer(c, driver.EnqueueWriteImage, part, src, false) })
}

// transfer ends c.
func (m *Image[T]) transfer(c *command, f driver.Func, part Box, host []T, blocking bool) error {
	defer c.end()
	raw, b := m.useBox(c, "image", part)
	c.hostMay(m.memory(), f == driver.EnqueueReadImage, f == driver.EnqueueWriteImage)
	if len(host) != b.elements {
		c.refuse("%v pixels are %d elements, and the slice has %d", b.size, b.elements, len(host))
	}
	if b.elements == 0 {
		return c.skip()
	}
	c.transfers(f == driver.EnqueueReadImage, raw, b.elements*sizeOf[T]())
	return c.run(f, raw, c.host(first(host), blocking), uintptr(unsafe.Pointer(&b.origin)), uintptr(unsafe.Pointer(&b.size)),
		0, 0, uintptr(first(host)))
}

// Copy queues a copy of a part of src, which has the same format, to m at origin.
// If the images differ in dimensions, the part is flat in those that m lacks.
func (m *Image[T]) Copy(q *Queue, origin []int, src *Image[T], part Box, options ...Option) error {
	c := q.begin("Image.Copy", options)
	defer c.end()
	srcRaw, from := src.useBox(c, "source", part)
	var size []int
	if m != nil {
		size = from.size[:len(m.shape.extents())]
	}
	dstRaw, to := m.useBox(c, "destination", Box{origin, size})
	switch {
	case c.err != nil:
	case m.format != src.format:
		c.fail(refuseAs(ImageFormatMismatch, c.name, "the source is %s and the destination %s", src.format, m.format))
	case to.size != from.size:
		c.refuse("%v pixels do not fit in an %s", from.size, m.kind)
	case srcRaw == dstRaw && to.overlaps(from):
		c.fail(refuseAs(MemCopyOverlap, c.name, "%s", advice[MemCopyOverlap]))
	}
	if from.elements == 0 {
		return c.skip()
	}
	c.copies(from.elements * sizeOf[T]())
	return c.run(driver.EnqueueCopyImage, srcRaw, dstRaw,
		uintptr(unsafe.Pointer(&from.origin)), uintptr(unsafe.Pointer(&to.origin)), uintptr(unsafe.Pointer(&from.size)))
}

func (b *box) overlaps(other *box) bool {
	for i, n := range b.size {
		if distance := b.origin[i] - other.origin[i]; max(distance, -distance) >= n {
			return false
		}
	}
	return true
}

// CopyToBuffer queues a copy of a part of the image, row after row, to dst at offset.
func (m *Image[T]) CopyToBuffer(q *Queue, part Box, dst *Buffer[T], offset int, options ...Option) error {
	c := q.begin("Image.CopyToBuffer", options)
	defer c.end()
	raw, b := m.useBox(c, "image", part)
	m.refuseInBuffer(c)
	c.useRange(dst.memory(), "buffer", offset, b.elements, sizeOf[T]())
	if c.err != nil || b.elements == 0 {
		return c.skip()
	}
	buffer, start := dst.mem.copyEnd()
	c.copies(b.elements * sizeOf[T]())
	return c.run(driver.EnqueueCopyImageToBuffer, raw, buffer,
		uintptr(unsafe.Pointer(&b.origin)), uintptr(unsafe.Pointer(&b.size)), uintptr(start+offset*sizeOf[T]()))
}

// CopyFromBuffer queues a copy from src at offset, row after row, to a part of the image.
func (m *Image[T]) CopyFromBuffer(q *Queue, part Box, src *Buffer[T], offset int, options ...Option) error {
	c := q.begin("Image.CopyFromBuffer", options)
	defer c.end()
	raw, b := m.useBox(c, "image", part)
	c.useRange(src.memory(), "buffer", offset, b.elements, sizeOf[T]())
	if c.err != nil || b.elements == 0 {
		return c.skip()
	}
	buffer, start := src.mem.copyEnd()
	c.copies(b.elements * sizeOf[T]())
	return c.run(driver.EnqueueCopyBufferToImage, buffer, raw, uintptr(start+offset*sizeOf[T]()),
		uintptr(unsafe.Pointer(&b.origin)), uintptr(unsafe.Pointer(&b.size)))
}

// Fill queues setting a part of the image to a colour, given as a kernel would
// write it: from 0 to 1 for a normalised format, whole numbers for an integer one.
func (m *Image[T]) Fill(q *Queue, part Box, rgba [4]float64, options ...Option) error {
	c := q.begin("Image.Fill", options)
	defer c.end()
	raw, b := m.useBox(c, "image", part)
	m.refuseInBuffer(c)
	if b.elements == 0 {
		return c.skip()
	}
	var color [4]uint32
	for i, x := range rgba {
		color[i] = math.Float32bits(float32(x))
		if t := m.format.Type; t >= ChannelInt8 && t <= ChannelUint32 {
			if !fitsInteger(x, scalarTypes[channelStorage[t].scalar]) {
				c.refuse("%v is not a value of a channel of %s", x, m.format)
			}
			color[i] = uint32(int64(x))
		}
	}
	c.fills(raw, b.elements*sizeOf[T]())
	return c.run(driver.EnqueueFillImage, raw, uintptr(unsafe.Pointer(&color)), uintptr(unsafe.Pointer(&b.origin)), uintptr(unsafe.Pointer(&b.size)))
}

// Migrate queues moving the image to q's device, ahead of its use there.
func (m *Image[T]) Migrate(q *Queue, flags MigrateFlags, options ...Option) error {
	return m.memory().migrate("Image.Migrate", q, flags, options)
}

// An ImageMapping is a mapped part of an image. Its rows need not be adjacent.
type ImageMapping[T any] struct {
	*Mapping[T]
	// RowPitch is the elements from one row, or one layer of a one-dimensional
	// array, to the next. SlicePitch is those from one plane to the next.
	RowPitch, SlicePitch int

	size [3]int // elements, rows, planes
}

// Slice returns the mapped elements, with the gaps between rows. It is nil after Close.
func (m *ImageMapping[T]) Slice() []T { return orZero(m).Mapping.Slice() }

// Row returns row y of plane z, counted from the mapped part's origin, or nil if
// there is no such row.
func (m *ImageMapping[T]) Row(y, z int) []T {
	if m.Slice() == nil || !within(y, 1, m.size[1]) || !within(z, 1, m.size[2]) {
		return nil
	}
	return slices.Clip(m.data[z*m.SlicePitch+y*m.RowPitch:][:m.size[0]])
}

// Close ends the mapping, and waits until every queue can see what was written.
func (m *ImageMapping[T]) Close() error {
	if m == nil {
		return nil
	}
	return m.Mapping.Close()
}

// Map waits until a part of the image can be used as a slice. No command may
// touch that part until the mapping is closed.
func (m *Image[T]) Map(q *Queue, part Box, mode MapMode, options ...Option) (*ImageMapping[T], error) {
	c := q.begin("Image.Map", options)
	defer c.end()
	raw, b := m.useBox(c, "image", part)
	c.mayMap(m.memory(), mode)
	if b.elements == 0 {
		if err := c.skip(); err != nil {
			return nil, err
		}
		return new(ImageMapping[T]), nil
	}
	var row, slice int
	c.blocking = true
	upload := c.maps(mode, m.mem.flags, raw, b.elements*sizeOf[T]())
	address, err := c.runMap(driver.EnqueueMapImage, raw, cBool(true), uintptr(mode), uintptr(unsafe.Pointer(&b.origin)),
		uintptr(unsafe.Pointer(&b.size)), uintptr(unsafe.Pointer(&row)), uintptr(unsafe.Pointer(&slice)))
	if address == nil {
		return nil, err
	}
	if m.kind == Image1DArray {
		row, slice = slice, 0
	}
	elem := sizeOf[T]()
	v := &ImageMapping[T]{RowPitch: row / elem, SlicePitch: slice / elem, size: b.size}
	v.size[0] *= m.format.PixelSize() / elem
	n := (v.size[2]-1)*v.SlicePitch + (v.size[1]-1)*v.RowPitch + v.size[0]
	v.Mapping = newMapping[T](q, m.mem.handle.obj, address, n, upload, driver.EnqueueUnmapMemObject, raw, uintptr(address))
	if err != nil {
		_ = v.Close()
		return nil, err
	}
	return v, nil
}
