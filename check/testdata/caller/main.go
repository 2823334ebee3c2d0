// Caller writes to its log, and then makes the check that its arguments name.
package main

import (
	"context"
	"encoding/json"
	"log"
	"os"

	"github.com/clove/clove/check"
	"github.com/clove/clove/check/testdata/caller/applog"
	"github.com/clove/clove/cl"
)

func main() {
	applog.Log.WriteString("hello\n")
	ctx := context.Background()
	switch os.Args[1] {
	case "doctor":
		show(check.Doctor(ctx))
	case "selftest":
		show(check.SelfTest(ctx, os.Args[2], check.OnlyChecks(os.Args[3:]...)))
	case "replay":
		devices, _ := cl.Devices()
		show(check.Replay(ctx, devices, os.Args[2]))
	}
}

func show[Report any](report Report, err error) {
	if err == nil {
		err = json.NewEncoder(os.Stdout).Encode(report)
	}
	if err != nil {
		log.Fatal(err)
	}
}
