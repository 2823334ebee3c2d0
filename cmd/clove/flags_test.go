package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/google/go-cmp/cmp"
)

// Scripts depend on the lines of the record, so it may only grow.
func TestFlagsAreThoseOnRecord(t *testing.T) {
	parser, err := kong.New(new(commands), kong.Name("clove"), kong.Vars{"version": ""})
	if err != nil {
		t.Fatal(err)
	}
	var got strings.Builder
	for _, command := range append([]*kong.Node{parser.Model.Node}, parser.Model.Children...) {
		fmt.Fprintln(&got, command.Name)
		for _, flag := range command.Flags {
			fmt.Fprintf(&got, "%s --%s\n", command.Name, flag.Name)
			if flag.Short != 0 {
				fmt.Fprintf(&got, "%s -%c\n", command.Name, flag.Short)
			}
		}
	}
	want, err := os.ReadFile("testdata/flags.txt")
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("the flags differ from testdata/flags.txt (-record +now):\n%s", diff)
	}
}
