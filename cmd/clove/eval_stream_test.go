package main

import (
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/clove/clove/stream"
)

// largeFolder makes a new folder the current one, with the 2^22 int64 values from 0 in big.npy.
func largeFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, text := range map[string]string{"big.npy": "arange(2**22)", "small.npy": "array([-1, 2])"} {
		if got := evalOnHost("--memory", "2MiB", "-o", name, text); got.status != 0 {
			t.Fatalf("got %+v", got)
		}
	}
}

func TestEvalSumsAFileFourTimesTheLimitInFlatMemory(t *testing.T) {
	largeFolder(t)
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := evalOnHost("--memory", "8MiB", "sum(x)", "x=big.npy")
	runtime.ReadMemStats(&after)
	if _, rest, _ := strings.Cut(got.stderr, "\n"); got.stdout != "8796090925056\n" || rest != "result: int64\n" {
		t.Errorf("got %+v, want 2^21 * (2^22 - 1) and no progress bar", got)
	}
	// The host engine's arrays count too.
	if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 14<<20 {
		t.Errorf("allocated %d bytes in all, for a file of 32 MiB", allocated)
	}
}

func TestEvalStreamsWhateverDoesNotFit(t *testing.T) {
	largeFolder(t)
	for _, c := range []struct {
		want string
		args []string
	}{
		{"0\n4194303\n", []string{"--memory", "1MB", "min(x), argmax(x)"}},
		{"[2097152 2097152]\n", []string{"--memory", "1MB", "histogram(x, 2)[0]"}},
		{"[8388606]\n", []string{"--memory", "1MB", "max(x) * w[w > 0]", "w=small.npy"}},
		{"4194303\n", []string{"--memory", "40MiB", "max(x[x % 1024 == 1023])"}}, // only when loaded
		{"", []string{"--memory", "65MiB", "-o", "twice.npy", "stack([x, -x])"}}, // the input fits, and the result does not
		{"[4194303       0]\n", []string{"--memory", "1MB", "max(t, axis=1)", "t=twice.npy"}},
		{`"results":[{"dtype":"int64","shape":[4194304]}]}` + "\n", []string{"--memory", "1MB", "--json", "-o", "big.npy", "x - max(x)"}},
		{"-4194303\n0\n", []string{"--memory", "1MB", "x[0], x[-1]"}},
	} {
		if got := evalOnHost(append(c.args, "x=big.npy")...); got.status != 0 || !strings.HasSuffix(got.stdout, c.want) {
			t.Errorf("%q: got %+v, want %q", c.args, got, c.want)
		}
	}
}

func TestEvalSaysWhatPreventsStreaming(t *testing.T) {
	largeFolder(t)
	for text, parts := range map[string][]string{
		"1 + median(x)":  {"sorting needs 32.0 MiB", "needs at least", "8.0 MiB free", "    1 + median(x)\n        ^"},
		"mean(x[x > 0])": {"cannot be streamed", "need 32.0 MiB", "has 8.0 MiB", "    mean(x[x > 0])\n           ^"},
		"2 * x":          {"the result takes 32.0 MiB", ".npy file"},
	} {
		got := evalOnHost("--memory", "8MiB", text, "x=big.npy")
		for _, part := range parts {
			if got.status != 1 || got.stdout != "" || !strings.Contains(got.stderr, part) {
				t.Errorf("%s: got %+v, want %q", text, got, part)
			}
		}
	}
	if got := evalOnHost("--memory", "8MiB", "-o", "two.npy", "x, -x", "x=big.npy"); got.status != 1 || !strings.Contains(got.stderr, "gives 2 arrays") {
		t.Errorf("two results for one file: got %+v", got)
	}
	for _, size := range []string{"lots", "0", "-1GB"} {
		if got := evalOnHost("--memory="+size, "1"); got.status != 2 || !strings.Contains(got.stderr, "512MiB") {
			t.Errorf("--memory=%s: got %+v", size, got)
		}
	}
}

func TestProgressIsDrawnOnlyOnATerminal(t *testing.T) {
	file, err := os.Create(t.TempDir() + "/log")
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if newProgress(file).terminal != nil || newProgress(io.Discard).terminal != nil {
		t.Error("took a file for a terminal")
	}
	var screen strings.Builder
	bar := progress{terminal: &screen}
	bar.streaming(stream.Status{Fraction: 0.25})
	if !strings.Contains(screen.String(), "25%") {
		t.Errorf("drew %q", screen.String())
	}
	bar.streaming(stream.Status{Fraction: 1})
	if lines := strings.Split(strings.TrimRight(screen.String(), "\r"), "\r"); strings.TrimSpace(lines[len(lines)-1]) != "" {
		t.Errorf("left %q on the screen", screen.String())
	}
}
