package profiles

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/formula"
	"github.com/clove/clove/internal/testing/cltest"
	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/internal/testing/testdriver"
	"github.com/clove/clove/kernel"
	"github.com/clove/clove/nd"
)

// slowApple's watchdog ends a launch of more than 400 work-groups.
func slowApple() testdriver.Proxy {
	p := testdriver.Apple()
	p.GroupTime, p.Watchdog = 2*time.Millisecond, 100*time.Millisecond
	return p
}

// withoutWatchdog has the device say so, as only NVIDIA's query can.
func withoutWatchdog(p testdriver.Proxy) testdriver.Proxy {
	const extensions, kernelExecTimeout = 0x1030, 0x4005
	p.Info[extensions] = append([]byte("cl_nv_device_attribute_query "), p.Info[extensions]...)
	p.Info[kernelExecTimeout] = make([]byte, 4)
	return p
}

func TestCutLaunchesKeepEveryBit(t *testing.T) {
	const variable = "CLOVE_TEST_DIGESTS"
	whole, cut := filepath.Join(t.TempDir(), "whole"), filepath.Join(t.TempDir(), "cut")
	if withoutWatchdog(testdriver.Apple()).InChild(t, variable+"="+whole) || slowApple().InChild(t, variable+"="+cut) {
		testdriver.Write(t, os.Getenv(variable), digests(t))
		return
	}
	want, err := os.ReadFile(whole)
	ndtest.Check(t, err)
	got, err := os.ReadFile(cut)
	ndtest.Check(t, err)
	if string(got) != string(want) {
		t.Errorf("in pieces:\n%s\nwhole:\n%s", got, want)
	}
}

// digests runs each algorithm twice: while its launches are timed, and once their pieces are known.
func digests(t *testing.T) string {
	dev, data := ndtest.Device(t), make([]float32, 1<<20+77)
	for i := range data {
		data[i] = float32(i*7919%10007) / 997
	}
	vars := formula.Vars{"x": ndtest.From(t, dev, data), "m": ndtest.From(t, dev, data[:1<<20], 1024, 1024)}
	texts := []string{"x * x + 1", "sum(m, 0)", "cumsum(x)"}
	if ndtest.IsFull() {
		texts = append(texts, "x[x > 5]", "m[:, :32] @ m[:32]", "sum(x)", "m.T + 1", "m / sum(m, 1, keepdims=True)", "cumsum(m, 0)", "sort(x)", "sort(m, 1)", "median(x)")
	}
	var list strings.Builder
	for _, text := range append(texts, texts...) {
		a, err := formula.Eval(t.Context(), dev, text, vars)
		ndtest.Check(t, err)
		bits, err := binary.Append(nil, binary.LittleEndian, ndtest.Get[float32](t, dev, a))
		ndtest.Check(t, err)
		fmt.Fprintf(&list, "%s: %x\n", text, sha256.Sum256(bits))
		ndtest.Check(t, a.Close())
	}
	return list.String()
}

const count = 1 << 20

// tripled is a launch of 1,024 work-groups.
func tripled(t *testing.T, dev *nd.Device) error {
	data := make([]int32, count)
	for i := range data {
		data[i] = int32(i)
	}
	got, err := nd.Get[int32](t.Context(), dev, nd.Mul(ndtest.From(t, dev, data), 3))
	for i := range got {
		if got[i] != 3*data[i] {
			t.Fatalf("element %d is %d, want %d", i, got[i], 3*data[i])
		}
	}
	return err
}

func TestDeviceThatReportsNoWatchdogLaunchesWhole(t *testing.T) {
	if !withoutWatchdog(slowApple()).InChild(t) {
		return
	}
	dev, err := nd.Open("")
	ndtest.Check(t, err)
	defer dev.Close()
	// The driver has a watchdog all the same, and so shows that the launch was whole.
	if err := tripled(t, dev); err == nil || strings.Contains(err.Error(), "system's watchdog") {
		t.Errorf("got %v, want a failure that blames no watchdog", err)
	}
}

func TestWorkGroupThatAloneIsTooLongNamesTheWatchdog(t *testing.T) {
	p := testdriver.OpenCLOn12()
	p.GroupTime = 3 * time.Second
	if !p.InChild(t) {
		return
	}
	dev, err := nd.Open("")
	if err == nil {
		defer dev.Close()
		err = tripled(t, dev)
	}
	ndtest.WantError(t, err, "likely cause is the system's watchdog")
}

func TestLaunchIsCutToTheLargestGlobalSize(t *testing.T) {
	ndtest.Full(t)
	if !withoutWatchdog(testdriver.ROCm()).InChild(t) {
		return
	}
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{Args: "long *last"}, "if (i == n - 1) last[0] = get_global_size(0);"))(t)
	last := cltest.Keep(cl.BufferFrom(q.Context(), []int64{0}))(t)
	n, got := int64(1<<34), []int64{0}
	ndtest.Check(t, k.Run(last, kernel.Length(int(n))))
	ndtest.Check(t, last.Read(q, 0, got))
	if got[0] < 1<<32 {
		t.Errorf("the last index saw a global size of %d, want 2^32 or more", got[0])
	}
}

func TestSnippetsSeeTheWholeLaunchEvenBehindAnEventThatIsNotSet(t *testing.T) {
	if !slowApple().InChild(t) {
		return
	}
	q := cltest.Queue(t)
	k := cltest.Keep(kernel.NewElementwise(q, kernel.Spec{Args: "int *y"}, `
		y[i] = get_work_dim() == 1 && get_global_id(1) == 0 && get_global_size(0) == get_num_groups(0) * get_local_size(0) &&
			get_global_id(0) / get_local_size(0) == get_group_id(0) && i / (n / get_num_groups(0)) == get_group_id(0) ? i : -1;`))(t)
	y := cltest.Keep(cl.NewBuffer[int32](q.Context(), count))(t)
	gate := cltest.Keep(q.Context().NewUserEvent())(t)
	ndtest.Check(t, q.Barrier(cl.After(gate.Event)))
	ndtest.Check(t, k.Run(y))
	ndtest.Check(t, gate.Complete())
	got := make([]int32, count)
	ndtest.Check(t, y.Read(q, 0, got))
	for i, v := range got {
		if int(v) != i {
			t.Fatalf("index %d saw another launch: %d", i, v)
		}
	}
}
