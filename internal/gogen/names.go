package gogen

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// reserved matches the names that a Go variable or field cannot keep in OpenCL C.
var reserved = regexp.MustCompile(`^(` + strings.Join([]string{
	// Keywords of C, of OpenCL C and of the compilers behind it.
	`auto|do|enum|extern|inline|register|restrict|signed|sizeof|static|typedef|union|unsigned|void|volatile|while`,
	`asm|typeof|alignas|alignof|static_assert|nullptr|constexpr|thread_local|true|false|defined|main`,
	`global|local|constant|private|generic|kernel|read_only|write_only|read_write|uniform|pipe|vec_step|complex|imaginary|addrspace_cast`,
	// Types.
	`(bool|u?char|u?short|u?int|u?long|half|float|double|quad|ulonglong)(\d+(x\d+)?)?|\w+_t`,
	// Functions that translated code calls, which a variable would hide.
	`a?(sin|cos|tan)h?|atan2|r?sqrt|cbrt|exp(2|m1)?|log(2|10|1p|b)?|pow|hypot|erfc?|tgamma|fabs|fma|mad|fmod|remainder`,
	`floor|ceil|trunc|round|rint|copysign|nextafter|isnan|panic|fault`,
	// Macros, of the language or of the kernel around the function.
	`[A-Z][A-Z0-9_]{2,}|linux|unix|i386|kernel_exec|printf`,
	// Families of names.
	`(cl|clove|go|as|convert|atom|atomic|memory|pocl|intel|CLK)_\w*`,
}, "|") + `)$`)

// identifier returns the C spelling of a Go variable, field or label.
func identifier(goName string) string {
	name := asciiName(goName)
	switch {
	case strings.HasPrefix(name, "cfloat_") || strings.HasPrefix(name, "cdouble_"):
		return "v_" + name
	case reserved.MatchString(name):
		return name + "_"
	}
	return name
}

// asciiName spells a Go name with the characters that C allows. A leading
// underscore belongs to the compiler.
func asciiName(goName string) string {
	var b strings.Builder
	if strings.HasPrefix(goName, "_") {
		b.WriteByte('v')
	}
	for _, r := range goName {
		if r > unicode.MaxASCII {
			fmt.Fprintf(&b, "u%04x", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// distinct returns name, numbered if it is taken.
func distinct(name string, taken func(string) bool) string {
	candidate := name
	for n := 2; taken(candidate); n++ {
		candidate = fmt.Sprintf("%s_%d", name, n)
	}
	return candidate
}
