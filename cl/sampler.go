package cl

import (
	"cmp"

	"github.com/clove/clove/internal/driver"
)

// Addressing says what a sampler reads outside an image.
type Addressing uint32

// The addressing modes. The last two need normalised coordinates.
const (
	AddressNone           Addressing = 0x1130 + iota // the kernel stays inside
	AddressClampToEdge                               // the nearest pixel
	AddressClamp                                     // the border colour, black
	AddressRepeat                                    // the image, tiled
	AddressMirroredRepeat                            // tiled, with every other copy flipped
)

// String names the mode.
func (a Addressing) String() string {
	return enumName(a, AddressNone, "none", "clamp-to-edge", "clamp", "repeat", "mirrored-repeat")
}

// Filter says what a sampler reads between the centres of pixels.
type Filter uint32

// The filters.
const (
	FilterNearest Filter = 0x1140 + iota
	FilterLinear
)

// String names the filter.
func (f Filter) String() string { return enumName(f, FilterNearest, "nearest", "linear") }

// SamplerInfo describes a sampler. For [Context.NewSampler], zero fields mean
// coordinates in pixels, AddressClampToEdge and FilterNearest.
type SamplerInfo struct {
	Normalized bool       `cl:"CL_SAMPLER_NORMALIZED_COORDS,0x1152"` // coordinates run from 0 to 1
	Addressing Addressing `cl:"CL_SAMPLER_ADDRESSING_MODE,0x1153"`
	Filter     Filter     `cl:"CL_SAMPLER_FILTER_MODE,0x1154"`
}

// A Sampler is an argument for a parameter of type sampler_t.
type Sampler struct {
	handle  handle
	context *Context
	info    SamplerInfo
	users   *queueSet // from outlastKernels
}

// NewSampler makes a sampler.
func (c *Context) NewSampler(info SamplerInfo) (*Sampler, error) {
	const name = "Context.NewSampler"
	o, err := c.ref().acquire(name, "context")
	if err != nil {
		return nil, err
	}
	defer o.drop()
	if _, err := c.imageDevice(name); err != nil {
		return nil, err
	}
	info.Addressing, info.Filter = cmp.Or(info.Addressing, AddressClampToEdge), cmp.Or(info.Filter, FilterNearest)
	switch {
	case info.Addressing < AddressNone || info.Addressing > AddressMirroredRepeat || info.Filter < FilterNearest || info.Filter > FilterLinear:
		return nil, refuse(name, "%+v has an unknown mode", info)
	case info.Addressing >= AddressRepeat && !info.Normalized:
		return nil, refuse(name, "the addressing mode %s needs Normalized coordinates", info.Addressing)
	}
	raw, err := create(c.api, driver.CreateSampler, o.raw, cBool(info.Normalized), uintptr(info.Addressing), uintptr(info.Filter))
	if err != nil {
		return nil, err
	}
	return c.ownSampler(raw, info), nil
}

func (c *Context) ownSampler(raw uintptr, info SamplerInfo) *Sampler {
	s := &Sampler{context: c, info: info}
	o := &object{api: c.api, raw: raw, release: driver.ReleaseSampler, parent: c.handle.obj}
	s.users = c.outlastKernels(o)
	s.handle.own(o)
	return s
}

// SamplerFromHandle returns a Sampler for another library's cl_sampler in c.
func SamplerFromHandle(c *Context, sampler uintptr) (*Sampler, error) {
	const samplerContext = 0x1151
	return adopt("SamplerFromHandle", c, sampler, driver.GetSamplerInfo, samplerContext, func(q query) (*Sampler, error) {
		var info SamplerInfo
		if err := q.fill(&info, nil); err != nil {
			return nil, err
		}
		if err := call(c.api, driver.RetainSampler, sampler); err != nil {
			return nil, err
		}
		return c.ownSampler(sampler, info), nil
	})
}

func (s *Sampler) ref() *handle {
	if s == nil {
		return nil
	}
	return &s.handle
}

// Info returns the sampler's modes.
func (s *Sampler) Info() SamplerInfo { return orZero(s).info }

// Handle returns the cl_sampler. It is valid until Close.
func (s *Sampler) Handle() uintptr { return s.ref().raw() }

// Close releases the sampler. Queued kernels keep it until they end.
func (s *Sampler) Close() error { return s.ref().close() }

func (s *Sampler) argument(p Param, _ cType) (*otherArg, error) {
	if p.Type != "sampler_t" && p.Type != "" {
		return nil, mismatch("a Sampler")
	}
	return &otherArg{handle: &s.handle, context: s.context, what: "sampler", users: s.users}, nil
}
