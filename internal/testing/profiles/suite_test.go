package profiles

import (
	"os/exec"
	"testing"

	"github.com/clove/clove/internal/testing/ndtest"
	"github.com/clove/clove/internal/testing/testdriver"
)

// samples are the tests that each profile runs without CLOVE_TEST_FULL. PoCL takes a second or so
// to build each kernel, so the profiles share out the algorithms.
var samples = map[string]string{
	"Apple":       "IndexOutOfRangeIsNamed|SineWaveDecays|ProductOfMatricesIsRowMajor",
	"IntelLaptop": "ScanFusesItsInput|SortIsStableWhenDescending|UpdatesOfSeparatePartsFuse",
	"ROCm":        "OpenAllHasTheDevice|LargeTransfersAtAnOffset|Float32SumDoesNotStall",
	"OpenCLOn12":  "ArraysAndBuffersMix|KeyOutOfRangeIsAnError|ASmallWriteDoesNotCopy",
}

func TestSuitesPassOnEachProfile(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("needs the go command")
	}
	for name, proxy := range testdriver.Profiles() {
		t.Run(name, func(t *testing.T) {
			args := []string{"-run", samples[name], "./nd", "./formula", "./examples/heat"}
			if ndtest.IsFull() {
				args = []string{"./nd", "./formula", "./examples/..."}
			}
			test := exec.CommandContext(t.Context(), "go", append([]string{"test", "-count=1", "-vet=off", "-ldflags=-w", "-timeout=0"}, args...)...)
			// The tests over 2 GiB exceed the largest buffer of most profiles.
			test.Dir, test.Env = "../../..", append(proxy.Env(t), "CLOVE_TEST_FULL=")
			if out, err := test.CombinedOutput(); err != nil {
				t.Errorf("%v\n%s", err, out)
			}
		})
	}
}
