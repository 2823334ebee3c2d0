package main

import (
	"os"
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"github.com/clove/clove/internal/diagnose/child"
)

// asCommand is the variable that makes the test's executable act as the command.
const asCommand = "CLOVE_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	child.Serve()
	m.Run()
}

// outcome is what a run of the command left behind.
type outcome struct {
	status         int
	stdout, stderr string
}

func clove(args ...string) outcome {
	var stdout, stderr strings.Builder
	status := run(args, &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String()}
}

func TestHelpAndVersionGoToStandardOutput(t *testing.T) {
	for flag, want := range map[string]string{"--help": "clove eval -o z.npy", "--version": "clove "} {
		if got := clove(flag); got.status != 0 || got.stderr != "" || !strings.Contains(got.stdout, want) {
			t.Errorf("%s: got %+v, want %q on standard output", flag, got, want)
		}
	}
}

func TestWrongUsageExitsWithTwo(t *testing.T) {
	for _, word := range []string{"--colour", "transmogrify"} {
		if got := clove(word); got.status != 2 || got.stdout != "" || !strings.Contains(got.stderr, word) {
			t.Errorf("%s: got %+v, want status 2 and the word on standard error", word, got)
		}
	}
}

func TestEveryCommandShowsExamples(t *testing.T) {
	parser, err := kong.New(new(commands), kong.Vars{"version": ""})
	if err != nil {
		t.Fatal(err)
	}
	for _, command := range parser.Model.Children {
		got := clove(command.Name, "--help")
		_, examples, _ := strings.Cut(got.stdout, "Examples:")
		if got.status != 0 || !strings.Contains(examples, "clove "+command.Name) {
			t.Errorf("%s: got %+v", command.Name, got)
		}
	}
}
