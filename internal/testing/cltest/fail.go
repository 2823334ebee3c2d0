package cltest

import (
	"sync"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/driver"
)

// Fail makes an entry point that returns a status, such as
// "clEnqueueNDRangeKernel", answer with that one until repair is called or the
// test ends. It affects the whole process, so the test must not be parallel.
func Fail(t testing.TB, call string, status cl.Status) (repair func()) {
	t.Helper()
	tables, err := driver.Load()
	if err != nil {
		t.Fatal(err)
	}
	drivers := make([]driver.Driver, len(tables))
	for i, table := range tables {
		drivers[i] = table.Driver()
		table.SetDriver(failingDriver{drivers[i], call, status})
	}
	repair = sync.OnceFunc(func() {
		for i, table := range tables {
			table.SetDriver(drivers[i])
		}
	})
	t.Cleanup(repair)
	return repair
}

type failingDriver struct {
	driver.Driver
	call   string
	status cl.Status
}

func (d failingDriver) Call(f driver.Func, args []uintptr) uintptr {
	if f.String() == d.call {
		return uintptr(d.status)
	}
	return d.Driver.Call(f, args)
}
