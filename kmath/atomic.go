package kmath

import (
	"sync/atomic"
	"unsafe"
)

// Counter is an integer type that can be updated atomically. A device needs the
// extensions cl_khr_int64_base_atomics and cl_khr_int64_extended_atomics for
// the 64-bit ones.
type Counter interface {
	~int32 | ~uint32 | ~int64 | ~uint64 | ~int | ~uint
}

// AtomicAdd adds delta to *p in one indivisible step, and returns the new value.
func AtomicAdd[T Counter](p *T, delta T) T {
	if unsafe.Sizeof(delta) == 4 {
		return T(atomic.AddUint32((*uint32)(unsafe.Pointer(p)), uint32(delta)))
	}
	return T(atomic.AddUint64((*uint64)(unsafe.Pointer(p)), uint64(delta)))
}

// AtomicMin lowers *p to at most x in one indivisible step.
func AtomicMin[T Counter](p *T, x T) {
	for old := load(p); x < old && !swap(p, old, x); {
		old = load(p)
	}
}

// AtomicMax raises *p to at least x in one indivisible step.
func AtomicMax[T Counter](p *T, x T) {
	for old := load(p); x > old && !swap(p, old, x); {
		old = load(p)
	}
}

func load[T Counter](p *T) T {
	if unsafe.Sizeof(*p) == 4 {
		return T(atomic.LoadUint32((*uint32)(unsafe.Pointer(p))))
	}
	return T(atomic.LoadUint64((*uint64)(unsafe.Pointer(p))))
}

func swap[T Counter](p *T, old, x T) bool {
	if unsafe.Sizeof(x) == 4 {
		return atomic.CompareAndSwapUint32((*uint32)(unsafe.Pointer(p)), uint32(old), uint32(x))
	}
	return atomic.CompareAndSwapUint64((*uint64)(unsafe.Pointer(p)), uint64(old), uint64(x))
}
