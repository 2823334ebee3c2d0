package cdecl

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Bool is the Scalar of a Go bool, which may stand for either char.
const Bool = "bool"

// Blank is the name of an argument's field that stands for whatever the kernel has there.
const Blank = "_"

var paddingName = regexp.MustCompile(`(?i)^(_*|clove_)(pad|padding|unused|reserved|dummy)[_\d]*$|^_+\d*$`)

// IsPadding reports whether a field's name says that it only fills a gap.
func IsPadding(name string) bool { return paddingName.MatchString(name) }

// SameName reports whether two fields have one name, in the styles of their languages.
func SameName(a, b string) bool {
	plain := func(name string) string { return strings.ReplaceAll(name, "_", "") }
	return plain(a) != "" && strings.EqualFold(plain(a), plain(b))
}

// Takes reports whether a scalar of an argument may stand for one of t's.
func (t Type) Takes(scalar string) bool {
	switch {
	case scalar == Bool:
		return t.Scalar == "char" || t.Scalar == "uchar"
	case t.AnySign:
		return strings.TrimPrefix(t.Scalar, "u") == strings.TrimPrefix(scalar, "u")
	}
	// Most devices cannot declare a half, so it travels as its bits.
	bits := func(name string) string { return strings.Replace(name, "half", "ushort", 1) }
	return scalar != "" && bits(t.Scalar) == bits(scalar)
}

// Compare returns nil if an argument of the same size has the layout of a struct, a union or an
// array. Each scalar must meet one of its own type, and fields of one name must be in one place.
// How the scalars are grouped does not matter. Plain bytes stand for anything as a whole.
func Compare(declared, given Type) error {
	if given.Elem != nil && given.Elem.Scalar == "uchar" && given.Elem.Lanes == 1 {
		return nil
	}
	if err := compareScalars(declared, 0, "", given); err != nil {
		return err
	}
	if err := compareNames(declared, given, ""); err != nil {
		return err
	}
	return compareStarts(given, 0, "", declared.Padding())
}

func join(path, name string) string { return strings.Trim(path+"."+name, ".") }

// at returns the scalar that holds a byte, where it starts, and the name of its field.
func (t Type) at(offset int) (scalar string, start int, name string) {
	switch {
	case offset >= t.Size:
	case t.Lanes > 0:
		return t.Scalar, offset - offset%max(scalarSizes[t.Scalar], 1), ""
	case t.Len() > 0:
		scalar, start, name = t.Elem.at(offset % t.Elem.Size)
		return scalar, offset - offset%t.Elem.Size + start, name
	}
	for _, f := range t.Fields {
		if f.Offset <= offset && offset < f.Offset+f.Type.Size {
			if f.Name == Blank {
				return Blank, offset, Blank
			}
			scalar, start, name = f.Type.at(offset - f.Offset)
			return scalar, f.Offset + start, join(f.Name, name)
		}
	}
	return "", offset, ""
}

// hasOnly reports whether a range of bytes holds no other scalars than these, of which "" is padding.
func (t Type) hasOnly(offset, size int, scalars ...string) bool {
	for i := range size {
		if scalar, _, _ := t.at(offset + i); !slices.Contains(scalars, scalar) {
			return false
		}
	}
	return true
}

// compareScalars checks the part of the declared type that starts at an offset.
func compareScalars(t Type, offset int, path string, given Type) error {
	switch {
	case t.Unknown:
		return fmt.Errorf("the type of %s cannot be told", cmp.Or(path, "its elements"))
	case t.Union:
		return compareUnion(t, offset, path, given)
	}
	for lane := range t.Lanes {
		place := offset + lane*scalarSizes[t.Scalar]
		scalar, start, name := given.at(place)
		if scalar == Blank || start == place && t.Takes(scalar) || t.Scalar == "char" && t.Lanes == 1 && scalar == "uchar" { // C keeps text and bytes in chars
			continue
		}
		found := "padding"
		if scalar != "" {
			found = strings.TrimSpace(scalar + " " + name)
		}
		return fmt.Errorf("the device has %s at byte %d, and the argument has %s at byte %d", strings.TrimSpace(t.String()+" "+path), offset, found, start)
	}
	for i := range t.Len() {
		if err := compareScalars(*t.Elem, offset+i*t.Elem.Size, path, given); err != nil {
			return err
		}
	}
	for _, f := range t.Fields {
		// A plain "pad" may be a number that matters, as in a convolution, so it keeps its type.
		if IsPadding(f.Name) && (!SameName(f.Name[:min(3, len(f.Name))], "pad") || given.hasOnly(offset+f.Offset, f.Type.Size, "", "uchar")) {
			continue
		}
		if err := compareScalars(f.Type, offset+f.Offset, join(path, f.Name), given); err != nil {
			return err
		}
	}
	return nil
}

// compareUnion takes any one member, or bytes.
func compareUnion(t Type, offset int, path string, given Type) error {
	var first error
	for _, f := range t.Fields {
		err := compareScalars(f.Type, offset+f.Offset, join(path, f.Name), given)
		if err == nil {
			return nil
		}
		first = cmp.Or(first, err)
	}
	for i, padding := range t.Padding() {
		if scalar, _, _ := given.at(offset + i); !padding && scalar != "uchar" {
			return first
		}
	}
	return nil
}

// Members lists the fields, with those of anonymous structs and unions in their place.
func (t Type) Members() []Field {
	var list []Field
	for _, f := range t.Fields {
		if f.Name == "" && f.Offset == 0 && f.Type.Fields != nil {
			list = append(list, f.Type.Members()...)
		} else {
			list = append(list, f)
		}
	}
	return list
}

// Member finds a field by its name, or failing that by the same name in another style.
func (t Type) Member(name string) (Field, bool) {
	members := t.Members()
	i := slices.IndexFunc(members, func(f Field) bool { return f.Name == name })
	if i < 0 {
		same := func(f Field) bool { return SameName(f.Name, name) }
		// With both r and R, neither is meant more than the other.
		if i = slices.IndexFunc(members, same); i < 0 || slices.ContainsFunc(members[i+1:], same) {
			return Field{}, false
		}
	}
	return members[i], true
}

// compareNames finds fields of one type that have changed places.
func compareNames(declared, given Type, path string) error {
	declared, given = declared.Innermost(), given.Innermost()
	for _, g := range given.Fields {
		f, ok := declared.Member(g.Name)
		twins := slices.ContainsFunc(declared.Members(), func(other Field) bool { return other.Offset == g.Offset && SameName(other.Name, g.Name) })
		switch {
		case !ok || IsPadding(g.Name) || twins && f.Offset != g.Offset:
		case f.Offset != g.Offset:
			return fmt.Errorf("the device has %s at byte %d, and the argument has %s at byte %d", join(path, f.Name), f.Offset, g.Name, g.Offset)
		default:
			if err := compareNames(f.Type, g.Type, join(path, f.Name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// compareStarts finds an array that starts in the declared type's padding and runs on into a field.
func compareStarts(t Type, offset int, path string, padding []bool) error {
	if t.Innermost().Lanes > 0 {
		if own := padding[offset:][:t.Size]; t.Size > 0 && own[0] && slices.Contains(own, false) {
			return fmt.Errorf("the argument has %s at byte %d, where the device has padding", path, offset)
		}
		return nil
	}
	for i := range t.Len() {
		if err := compareStarts(*t.Elem, offset+i*t.Elem.Size, path, padding); err != nil {
			return err
		}
	}
	for _, f := range t.Fields {
		if IsPadding(f.Name) {
			continue
		}
		if err := compareStarts(f.Type, offset+f.Offset, join(path, f.Name), padding); err != nil {
			return err
		}
	}
	return nil
}
