package stamp

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"reflect"
)

// Words returns the fingerprint of a table, given its numbers in order: an integer or a bool as
// its value, a float as the bits of a float64, and a complex number as two of those.
func Words(words []uint64) string {
	var data []byte
	for _, word := range words {
		data = binary.LittleEndian.AppendUint64(data, word)
	}
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:8])
}

// Table returns what [Words] gives for the numbers that v holds now.
func Table(v reflect.Value) string { return Words(appendWords(nil, v)) }

func appendWords(words []uint64, v reflect.Value) []uint64 {
	switch {
	case v.CanInt():
		return append(words, uint64(v.Int()))
	case v.CanUint():
		return append(words, v.Uint())
	case v.CanFloat():
		return append(words, math.Float64bits(v.Float()))
	case v.CanComplex():
		return append(words, math.Float64bits(real(v.Complex())), math.Float64bits(imag(v.Complex())))
	}
	switch v.Kind() {
	case reflect.Bool:
		if v.Bool() {
			return append(words, 1)
		}
		return append(words, 0)
	case reflect.Array, reflect.Slice:
		for i := range v.Len() {
			words = appendWords(words, v.Index(i))
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).Name != "_" {
				words = appendWords(words, v.Field(i))
			}
		}
	}
	return words
}
