package cl

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/clove/clove/internal/driver"
)

// Version is a version number: of OpenCL, of a driver, or of an extension.
type Version struct{ Major, Minor, Patch int }

// AtLeast reports whether v is major.minor or later.
func (v Version) AtLeast(major, minor int) bool {
	return cmp.Or(cmp.Compare(v.Major, major), cmp.Compare(v.Minor, minor)) >= 0
}

// String returns "3.0", or "3.0.1" where there is a patch number.
func (v Version) String() string {
	if v.Patch != 0 {
		return fmt.Sprintf("%d.%d.%d", v.Major, v.Minor, v.Patch)
	}
	return fmt.Sprintf("%d.%d", v.Major, v.Minor)
}

// parseVersion reads the first number in text such as "OpenCL 3.0 CUDA".
func parseVersion(text string) Version {
	var v Version
	if i := strings.IndexAny(text, "0123456789"); i >= 0 {
		_, _ = fmt.Sscanf(text[i:], "%d.%d.%d", &v.Major, &v.Minor, &v.Patch) // missing parts stay zero
	}
	return v
}

func unpackVersion(v uint64) Version {
	return Version{int(v >> 22), int(v >> 12 & 0x3ff), int(v & 0xfff)}
}

// NameVersion is an extension, a language or a feature, with its version.
type NameVersion struct {
	Name    string
	Version Version
}

// String returns the name and the version.
func (n NameVersion) String() string { return n.Name + " " + n.Version.String() }

// A query asks one of the clGet…Info functions about one object.
type query struct {
	api     *driver.Table
	f       driver.Func
	subject []uintptr // the arguments before the parameter's name
}

func ask(api *driver.Table, f driver.Func, subject ...uintptr) query {
	return query{api, f, subject}
}

//go:uintptrescapes
func (q query) call(args ...uintptr) error {
	return check(q.f, q.api.Invoke(q.f, slices.Concat(q.subject, args)))
}

func (q query) bytes(param uintptr) ([]byte, error) {
	var size uintptr
	if err := q.call(param, 0, 0, uintptr(unsafe.Pointer(&size))); err != nil || size == 0 {
		return nil, err
	}
	value := make([]byte, size)
	return value, q.call(param, size, uintptr(first(value)), 0)
}

// bitField does not ask for the size, which is known. Wine 8 crashes when it is asked for
// that of CL_DEVICE_EXECUTION_CAPABILITIES.
func (q query) bitField(param uintptr) ([]byte, error) {
	value := make([]byte, sizeOf[uint64]())
	return value, q.call(param, uintptr(len(value)), uintptr(first(value)), 0)
}

func (q query) text(param uintptr) (string, error) {
	value, err := q.bytes(param)
	return goString(value), err
}

func (q query) number(param uintptr) (uintptr, error) {
	value, err := q.bytes(param)
	return uintptr(unsigned(value)), err
}

// words reads a list of size_t or of handles.
func (q query) words(param uintptr) ([]uintptr, error) {
	value, err := q.bytes(param)
	words := make([]uintptr, len(value)/sizeOf[uintptr]())
	copy(bytesOf(words), value)
	return words, err
}

func goString(value []byte) string {
	text, _, _ := strings.Cut(string(value), "\x00")
	return strings.TrimSpace(text)
}

// unsigned reads an integer of up to eight bytes.
func unsigned(value []byte) uint64 {
	var word [8]byte
	copy(word[:], value)
	return binary.LittleEndian.Uint64(word[:])
}

// fill sets each field of the struct *info that has a tag
//
//	cl:"NAME,NUMBER" or cl:"NAME,NUMBER,NEEDS"
//
// where NEEDS is the version or the extension that brings the query, and has
// says whether it is there. A field stays zero if the driver does not know it.
// A tag with NEEDS alone marks a pointer to a struct of further fields.
func (q query) fill(info any, has func(needs string) bool) error {
	for field, value := range reflect.ValueOf(info).Elem().Fields() {
		tag := strings.Split(field.Tag.Get("cl"), ",")
		if tag[0] == "" || len(tag) != 2 && !has(tag[len(tag)-1]) {
			continue
		}
		if len(tag) == 1 {
			value.Set(reflect.New(field.Type.Elem()))
			if err := q.fill(value.Interface(), has); err != nil {
				return err
			}
			continue
		}
		param, err := strconv.ParseUint(tag[1], 0, 32)
		if err != nil {
			return err
		}
		read := q.bytes
		if value.Kind() == reflect.Uint64 {
			read = q.bitField
		}
		data, err := read(uintptr(param))
		switch {
		case err == nil:
			decode(value, data)
		case !errors.Is(err, InvalidValue) && !errors.Is(err, InvalidOperation):
			return err
		}
	}
	return nil
}

// provides returns fill's test for a version of OpenCL and a list of
// extensions, which fill itself may still have to read.
func provides(version *string, extensions *[]string) func(string) bool {
	has := func(needs string) bool {
		if strings.HasPrefix(needs, "cl_") {
			return slices.Contains(*extensions, needs)
		}
		v := parseVersion(needs)
		return parseVersion(*version).AtLeast(v.Major, v.Minor)
	}
	return func(needs string) bool { return slices.ContainsFunc(strings.Split(needs, "|"), has) }
}

func decode(field reflect.Value, data []byte) {
	switch p := field.Addr().Interface().(type) {
	case *string:
		*p = goString(data)
	case *[]string:
		*p = strings.FieldsFunc(goString(data), func(r rune) bool { return r == ' ' || r == ';' })
	case *bool:
		*p = unsigned(data) != 0
	case *Version:
		*p = unpackVersion(unsigned(data))
	case *UUID:
		copy(p[:], data)
	case *PCIAddress:
		_, _ = binary.Decode(data, binary.LittleEndian, p) // a short answer leaves it zero
	case *[]NameVersion:
		const versionSize, nameSize = 4, 64
		for entry := range slices.Chunk(data, versionSize+nameSize) {
			if len(entry) > versionSize {
				*p = append(*p, NameVersion{goString(entry[versionSize:]), unpackVersion(unsigned(entry[:versionSize]))})
			}
		}
	default:
		decodeNumbers(field, data)
	}
}

func decodeNumbers(field reflect.Value, data []byte) {
	switch {
	case field.CanInt():
		field.SetInt(int64(min(unsigned(data), 1<<63-1)))
	case field.CanUint():
		field.SetUint(unsigned(data))
	default: // a list of size_t; zeros at its end are a terminator, or stand for "none"
		for word := range slices.Chunk(bytes.TrimRight(data, "\x00"), sizeOf[uintptr]()) {
			item := reflect.New(field.Type().Elem()).Elem()
			decodeNumbers(item, word)
			field.Set(reflect.Append(field, item))
		}
	}
}

// bitNames lists the set bits of a bit field; names start with bit 0.
func bitNames[T ~uint64](bits T, names ...string) string {
	var set []string
	for i, name := range names {
		if bits&(1<<i) != 0 && name != "" {
			set = append(set, name)
			bits &^= 1 << i
		}
	}
	if bits != 0 {
		set = append(set, fmt.Sprintf("%#x", uint64(bits)))
	}
	return cmp.Or(strings.Join(set, "|"), "none")
}

// enumName names a member of an enumeration whose values count up from base.
func enumName[T ~uint32](value, base T, names ...string) string {
	if i := int(value) - int(base); i >= 0 && i < len(names) {
		return names[i]
	}
	return fmt.Sprintf("%#x", uint32(value))
}
