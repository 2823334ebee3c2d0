package cl

import (
	"reflect"
	"strconv"
	"strings"
)

// Scalar is the Go types that are scalars of OpenCL C. A half is a
// float16.Float16 from github.com/x448/float16, or its bits in a uint16.
type Scalar interface {
	~int8 | ~uint8 | ~int16 | ~uint16 | ~int32 | ~uint32 | ~int64 | ~uint64 | ~float32 | ~float64
}

// Vectors of OpenCL C: Vec4[float32] is float4.
type (
	// Vec2 is a vector of two lanes.
	Vec2[T Scalar] [2]T
	// Vec3 is a vector of three lanes, which takes the room of four.
	Vec3[T Scalar] [4]T
	// Vec4 is a vector of four lanes.
	Vec4[T Scalar] [4]T
	// Vec8 is a vector of eight lanes.
	Vec8[T Scalar] [8]T
	// Vec16 is a vector of sixteen lanes.
	Vec16[T Scalar] [16]T
)

// vectorLanes returns the lanes of one of the Vec types, and zero for any other.
func vectorLanes(t reflect.Type) int {
	if t.Kind() != reflect.Array || t.PkgPath() != reflect.TypeFor[Vec2[int8]]().PkgPath() {
		return 0
	}
	name, _, _ := strings.Cut(t.Name(), "[")
	lanes, _ := strconv.Atoi(strings.TrimPrefix(name, "Vec"))
	return lanes
}

// isHalf knows float16.Float16 by name, so that cl need not link its package.
func isHalf(t reflect.Type) bool { return t.Kind() == reflect.Uint16 && t.Name() == "Float16" }

// scalarTypes has the Go type that holds each scalar of OpenCL C.
var scalarTypes = map[string]reflect.Type{
	"char": reflect.TypeFor[int8](), "uchar": reflect.TypeFor[uint8](),
	"short": reflect.TypeFor[int16](), "ushort": reflect.TypeFor[uint16](),
	"int": reflect.TypeFor[int32](), "uint": reflect.TypeFor[uint32](),
	"long": reflect.TypeFor[int64](), "ulong": reflect.TypeFor[uint64](),
	"half": reflect.TypeFor[uint16](), "float": reflect.TypeFor[float32](), "double": reflect.TypeFor[float64](),
}

// scalarOf names the one scalar of OpenCL C that all of t is made of, or is empty.
func scalarOf(t reflect.Type) string {
	switch kind := t.Kind(); {
	case isHalf(t):
		return "half"
	case kind == reflect.Bool:
		return "uchar"
	case kind == reflect.Float32 || kind == reflect.Complex64:
		return "float"
	case kind == reflect.Float64 || kind == reflect.Complex128:
		return "double"
	case kind >= reflect.Int && kind <= reflect.Uintptr:
		name := map[uintptr]string{1: "char", 2: "short", 4: "int", 8: "long"}[t.Size()]
		if kind >= reflect.Uint {
			return "u" + name
		}
		return name
	case kind == reflect.Array:
		return scalarOf(t.Elem())
	case kind == reflect.Struct && t.NumField() > 0:
		name := scalarOf(t.Field(0).Type)
		for field := range t.Fields() {
			if field.Name != "_" && scalarOf(field.Type) != name {
				return ""
			}
		}
		return name
	}
	return ""
}

func isComposite(t reflect.Type) bool { return t.Kind() >= reflect.Complex64 }
