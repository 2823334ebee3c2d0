package main

import (
	"context"
	"fmt"

	"github.com/clove/clove/check"
)

type doctorCommand struct {
	JSON bool `help:"Print JSON."`
}

func (*doctorCommand) Help() string {
	return `Follows the chain from the GPU to a working kernel, names the first broken link and
prints the fix for this system. It changes no setting, and its output is fit for a bug
report. The exit status is 1 if a link is broken.

Examples:

	clove doctor
	clove doctor --json`
}

func (c *doctorCommand) Run(ctx context.Context, out console) error {
	d, err := check.Doctor(ctx)
	if err != nil {
		return err
	}
	if c.JSON {
		err = out.printJSON(d)
	} else {
		_, err = fmt.Fprintln(out.stdout, d)
	}
	if err == nil && d.Cause != nil {
		return fmt.Errorf("the first broken link is: %s", d.Cause.Name)
	}
	return err
}
