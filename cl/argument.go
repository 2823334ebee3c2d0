package cl

import (
	"math"
	"reflect"
	"strings"
	"unsafe"
)

// LocalMemory is an argument for a pointer to local memory.
type LocalMemory struct {
	elem reflect.Type
	n    int
}

// Local asks for n elements of local memory for each work-group.
func Local[T any](n int) LocalMemory { return LocalMemory{reflect.TypeFor[T](), n} }

// Size returns the bytes that are asked for.
func (m LocalMemory) Size() int {
	if m.elem == nil {
		return 0
	}
	return m.n * int(m.elem.Size())
}

// An objectArg is an argument that checks itself against its parameter, whose
// type, or the type it points to, is t.
type objectArg interface {
	argument(p Param, t cType) (*otherArg, error)
}

// A converter checks and converts the arguments of one launch.
type converter struct {
	kernel *Kernel
	queue  *Queue
	local  int // bytes of local memory so far
	views  []*Buffer[byte]
}

func (c *converter) end() {
	for _, view := range c.views {
		_ = view.Close() // the launch's own result is the one to report
	}
}

func mismatch(format string, args ...any) error { return refuse("", "got "+format, args...) }

// isPointer is true for a parameter that may point to global or constant memory.
func (p Param) isPointer() bool {
	return p.Space != PrivateSpace && p.Space != LocalSpace && !p.isImage() && !p.isPipe()
}

// convert checks the argument for parameter i.
func (c *converter) convert(i int, arg any) (RawArg, error) {
	types, err := c.kernel.types(c.queue)
	if err != nil {
		return RawArg{}, err
	}
	p, t := c.kernel.params[i], types[i]
	if t.Object != "" {
		p.Type = t.Object
	}
	switch arg := arg.(type) {
	case nil:
		return null(p)
	case Option:
		return RawArg{}, mismatch("an option; options follow the arguments")
	case RawArg:
		return c.raw(p, t, arg)
	case LocalMemory:
		return c.localMemory(p, t, arg)
	case Memory:
		return c.memory(p, t, arg)
	case objectArg:
		if reflect.ValueOf(arg).IsNil() {
			return RawArg{}, mismatch("a nil %T", arg)
		}
		other, err := arg.argument(p, t)
		return RawArg{other: other}, err
	}
	value, err := valueBytes(p, t, reflect.ValueOf(arg))
	return RawArg{Bytes: value}, err
}

func null(p Param) (RawArg, error) {
	if !p.isPointer() {
		return RawArg{}, mismatch("nil")
	}
	return RawArg{}, nil
}

// raw checks all of an argument but its type.
func (c *converter) raw(p Param, t cType, arg RawArg) (RawArg, error) {
	switch {
	case len(arg.Bytes) > 0:
		if p.Type == "sampler_t" || p.Type == "queue_t" || p.Space == PrivateSpace && t.Size != 0 && t.Size != len(arg.Bytes) {
			return RawArg{}, mismatch("a value of %d bytes", len(arg.Bytes))
		}
		return arg, nil
	case arg.Local != 0:
		return c.localMemory(p, cType{}, Local[byte](arg.Local))
	case arg.Buffer != nil:
		return c.memory(p, cType{}, arg.Buffer)
	}
	return null(p)
}

func (c *converter) localMemory(p Param, t cType, arg LocalMemory) (RawArg, error) {
	if arg.elem == nil || arg.n < 0 {
		return RawArg{}, mismatch("local memory of length %d", arg.n)
	}
	if p.Space != LocalSpace && p.Space != 0 || pointerIn(arg.elem) != nil {
		return RawArg{}, mismatch("Local[%s]", arg.elem)
	}
	if err := t.pointsTo(arg.elem); err != nil {
		return RawArg{}, mismatch("Local[%s]%v", arg.elem, err)
	}
	d, elem := c.queue.device, max(int(arg.elem.Size()), 1)
	if free := d.info.LocalMemSize - c.local; arg.n > free/elem {
		return RawArg{}, refuseAs(OutOfResources, "", "got %d elements of %d bytes, and %s has %d bytes of local memory left", arg.n, elem, d, free)
	}
	// Drivers refuse a size of zero.
	size := max(arg.n, 1) * elem
	c.local += size
	return RawArg{Local: size}, nil
}

func (c *converter) memory(p Param, t cType, arg Memory) (RawArg, error) {
	var b *Buffer[byte]
	var elem reflect.Type
	kind := "Buffer"
	if direct, ok := arg.(typedBuffer); ok {
		if b, elem = direct.untyped(); b == nil {
			return RawArg{}, mismatch("a nil Buffer[%s]", elem)
		}
	} else {
		r, err := borrow("", arg)
		if err != nil {
			return RawArg{}, err
		}
		b, elem, kind = new(Buffer[byte]), r.Elem, reflect.TypeOf(arg).String()
		if u, ok := arg.(unplaced); ok {
			kind = reflect.TypeOf(u.memory).String()
		}
		if err := b.mem.view("", r); err != nil {
			return RawArg{}, err
		}
		c.views = append(c.views, b)
	}
	if err := checkPointer(p, t, kind, elem); err != nil {
		return RawArg{}, err
	}
	d := c.queue.device
	switch {
	case b.mem.flags&WriteOnly != 0 && (p.Space == ConstantSpace || p.Qualifiers&QualifierConst != 0):
		return RawArg{}, mismatch("a WriteOnly buffer, which the kernel can only read")
	case p.Space == ConstantSpace && int64(b.mem.size) > d.info.MaxConstantBufferSize:
		return RawArg{}, mismatch("%d bytes, and constant memory on %s holds %d; declare the parameter global const",
			b.mem.size, d, d.info.MaxConstantBufferSize)
	}
	return RawArg{Buffer: b}, nil
}

// A typedBuffer is a Buffer of any element type, which needs no borrowing.
type typedBuffer interface {
	untyped() (*Buffer[byte], reflect.Type)
}

func (b *Buffer[T]) untyped() (*Buffer[byte], reflect.Type) { return b.Bytes(), reflect.TypeFor[T]() }

// checkPointer checks memory of some kind, with elements of type elem.
func checkPointer(p Param, t cType, kind string, elem reflect.Type) error {
	switch {
	case p.Space == LocalSpace:
		return mismatch("%s[%s]; pass cl.Local[%[2]s](n)", kind, elem)
	case !p.isPointer():
		return mismatch("%s[%s]", kind, elem)
	}
	if err := t.pointsTo(elem); err != nil {
		return mismatch("%s[%s]%v", kind, elem, err)
	}
	return nil
}

// valueBytes converts an argument that is passed by value.
func valueBytes(p Param, t cType, v reflect.Value) ([]byte, error) {
	switch {
	case v.Kind() == reflect.Slice:
		return nil, mismatch("a Go slice, %s; copy it to the device with cl.BufferFrom", v.Type())
	case pointerIn(v.Type()) != nil || v.Type().Size() == 0 || p.Space != PrivateSpace && p.Space != 0 || p.Type == "sampler_t" || p.Type == "queue_t":
		return nil, mismatch("%s", v.Type())
	case t.Size == 0:
		return nil, mismatch("%s%v", v.Type(), errUndeclared)
	case t.Complex || v.CanComplex() && t.Lanes == 2 && (t.Scalar == "float" || t.Scalar == "double"):
		if v.Kind() <= reflect.Complex128 {
			return complexBytes(t, v)
		}
	case t.Lanes == 1 && !isComposite(v.Type()):
		scalar := t.Scalar
		if t.AnySign && (v.CanInt() && v.Int() < 0 || v.CanFloat() && v.Float() < 0) {
			scalar = strings.TrimPrefix(scalar, "u")
		}
		return numberBytes(scalar, v)
	}
	if err := t.holds(v.Type()); err != nil {
		return nil, mismatch("%s%v", v.Type(), err)
	}
	return rawBytes(v), nil
}

func rawBytes(v reflect.Value) []byte {
	p := reflect.New(v.Type())
	p.Elem().Set(v)
	return unsafe.Slice((*byte)(p.UnsafePointer()), v.Type().Size())
}

func complexBytes(t cType, v reflect.Value) ([]byte, error) {
	re, im := v, reflect.ValueOf(0.0)
	if v.CanComplex() {
		re, im = reflect.ValueOf(real(v.Complex())), reflect.ValueOf(imag(v.Complex()))
	}
	reBytes, err := numberBytes(t.Scalar, re)
	if err != nil {
		return nil, err
	}
	imBytes, err := numberBytes(t.Scalar, im)
	return append(reBytes, imBytes...), err
}

// numberBytes converts a number or a bool to a scalar, if its value fits.
func numberBytes(scalar string, v reflect.Value) ([]byte, error) {
	to := reflect.New(scalarTypes[scalar]).Elem()
	switch {
	case scalar == "half" && !isHalf(v.Type()):
		return nil, mismatch("%s; pass a float16.Float16", v.Type())
	case isHalf(v.Type()) && scalar != "half", v.Kind() == reflect.Bool && to.CanFloat():
		return nil, mismatch("%s", v.Type())
	case v.Kind() == reflect.Bool:
		v = reflect.ValueOf(cBool(v.Bool()))
	}
	var fits bool
	switch {
	case to.CanFloat():
		x := v.Convert(reflect.TypeFor[float64]()).Float()
		to.SetFloat(x)
		fits = math.IsInf(x, 0) || !math.IsInf(to.Float(), 0)
	case v.CanFloat():
		x := v.Float()
		if x != math.Trunc(x) {
			return nil, mismatch("%v, which is not a whole number", x)
		}
		fits = fitsInteger(x, to.Type())
	case v.CanInt() && to.CanInt():
		fits = !to.OverflowInt(v.Int())
	case v.CanInt():
		fits = v.Int() >= 0 && !to.OverflowUint(uint64(v.Int()))
	case to.CanInt():
		fits = v.Uint() <= math.MaxInt64 && !to.OverflowInt(int64(v.Uint()))
	default:
		fits = !to.OverflowUint(v.Uint())
	}
	if !fits {
		return nil, mismatch("%v, which is out of the range of %s", v, scalar)
	}
	if !to.CanFloat() {
		to.Set(v.Convert(to.Type()))
	}
	return unsafe.Slice((*byte)(to.Addr().UnsafePointer()), to.Type().Size()), nil
}

// fitsInteger reports whether x is a value of the integer type t.
func fitsInteger(x float64, t reflect.Type) bool {
	low, high := 0.0, math.Ldexp(1, t.Bits())
	if t.Kind() < reflect.Uint {
		low, high = -high/2, high/2
	}
	return x == math.Trunc(x) && low <= x && x < high
}
