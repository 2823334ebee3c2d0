package cl

import (
	"bytes"
	"encoding/base64"
	"reflect"
	"sync"
	"testing"
)

func FuzzSplitBinary(f *testing.F) {
	f.Add([]byte(".version 8"), []byte(`{"kernels":{"k":{"params":[{}],"types":[{"size":8,"fields":[{"name":"a","offset":4,"type":{"size":4,"scalar":"int","lanes":1}}]}]}}}`))
	f.Add([]byte(".version "+signatureMark), []byte(`{"kernels":{"k":{"params":[{}],"types":[{"size":8,"elem":{}}]}}}`))
	f.Fuzz(func(t *testing.T, code, declarations []byte) {
		got, signatures, err := splitBinary(base64.StdEncoding.AppendEncode(append(bytes.Clone(code), signatureMark...), declarations))
		if err == nil && !bytes.Equal(got, code) {
			t.Errorf("got %q, want %q", got, code)
		}
		for _, s := range signatures {
			for _, declared := range s.Types {
				_ = cType{declared, new(sync.Map)}.pointsTo(reflect.TypeFor[[2]int32]())
			}
		}
	})
}
