package driver

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

func TestManualShowsTheTableOfFaults(t *testing.T) {
	const page = "../../docs/driver-faults.md"
	table := "\n| name | seen on | what is wrong | in Clove |\n|---|---|---|---|\n"
	for _, f := range KnownFaults {
		table += fmt.Sprintf("| `%s` | %s | %s | %s |\n", f.Name, f.Drivers, f.Wrong, f.Remedy)
	}
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(strings.ReplaceAll(string(text), "\r", ""), table+"\n") {
		t.Errorf("%s should have this table:\n%s", page, table)
	}
}

func TestEachFaultHasOneRow(t *testing.T) {
	var all Faults
	names := map[string]bool{}
	for _, f := range KnownFaults {
		if all&f.Bit != 0 || names[f.Name] {
			t.Errorf("%s repeats a bit or a name", f.Name)
		}
		all, names[f.Name] = all|f.Bit, true
	}
	if want := Faults(1)<<len(KnownFaults) - 1; all != want {
		t.Errorf("the rows have the bits %#x, want %#x", all, want)
	}
}

func TestMesasFaultsDependOnVersionAndDevice(t *testing.T) {
	const varying = StructCopy | UntakenLoad | HalfRounding | LongSwitch
	for d, want := range map[Identity]Faults{
		{Family: "Mesa", Device: "llvmpipe (LLVM 19.1.7, 256 bits)", Major: 25}:           StructCopy | LongSwitch,
		{Family: "Mesa", Device: "llvmpipe (LLVM 19.1.7, 256 bits)", Major: 26, Minor: 1}: UntakenLoad | HalfRounding | LongSwitch,
		{Family: "Mesa", Device: "AMD Radeon RX 6600", Major: 25}:                         StructCopy,
		{Family: "Mesa", Device: "AMD Radeon RX 6600", Major: 26, Minor: 1}:               HalfRounding,
		{Family: "PoCL", Major: 3, CPU: true}:                                             0,
	} {
		if got := FaultsOf(d) & varying; got != want {
			t.Errorf("%+v has %#x, want %#x", d, got, want)
		}
	}
}
