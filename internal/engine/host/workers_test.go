package host_test

import (
	"runtime"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/clove/clove/nd"
)

func TestNoMoreWorkersRunThanGOMAXPROCS(t *testing.T) {
	dev := open(t)
	var running, crowded atomic.Int64
	for _, cores := range []int64{3, 1, 2} {
		runtime.GOMAXPROCS(int(cores))
		count := function("count", func(x int64) int64 {
			if x%512 == 0 {
				if running.Add(1) > cores {
					crowded.Add(1)
				}
				runtime.Gosched()
				running.Add(-1)
			}
			return x
		})
		expect(t, dev, nd.Sum(count.Call(nd.Arange(nd.Int64, 0, 1<<19, 1))), []int{1 << 18 * (1<<19 - 1)})
	}
	if crowded.Load() > 0 {
		t.Errorf("%d calls found too many others running", crowded.Load())
	}
}

// A bubble ends only when its goroutines have, and its clock stands still while one runs.
func TestHelpersEndOnTheirOwn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dev := open(t)
		expect(t, dev, nd.Sum(nd.Arange(nd.Int64, 0, 1<<22, 1)), []int{1 << 21 * (1<<22 - 1)})
		synctest.Wait()
	})
}
