package cl_test

import (
	"reflect"
	"testing"

	"github.com/clove/clove/cl"
)

func TestNoMethodOfANilObjectPanics(t *testing.T) {
	for _, object := range []any{
		(*cl.Platform)(nil), (*cl.Device)(nil), (*cl.Context)(nil), (*cl.Queue)(nil), (*cl.Program)(nil), (*cl.Kernel)(nil),
		(*cl.Buffer[int32])(nil), (*cl.Image[uint8])(nil), (*cl.SVM[int32])(nil), (*cl.Pipe[int32])(nil), (*cl.Sampler)(nil),
		(*cl.Event)(nil), (*cl.Mapping[int32])(nil), (*cl.ImageMapping[uint8])(nil),
	} {
		for method, f := range reflect.ValueOf(object).Methods() {
			var args []reflect.Value
			for in := range f.Type().Ins() {
				args = append(args, reflect.Zero(in))
			}
			if f.Type().IsVariadic() {
				args = args[:len(args)-1]
			}
			func() {
				defer func() {
					if cause := recover(); cause != nil {
						t.Errorf("%T.%s: %v", object, method.Name, cause)
					}
				}()
				f.Call(args)
			}()
		}
	}
}
