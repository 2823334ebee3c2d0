package check

import "github.com/clove/clove/internal/diagnose/child"

// inProcessNote comes before a report's InProcess in its text.
const inProcessNote = "this ran in the calling process, because "

// inProcess is the value of a report's InProcess.
func inProcess() string {
	if err := child.Unavailable(); err != nil {
		return err.Error()
	}
	return ""
}
