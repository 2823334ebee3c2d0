package driver

import (
	"slices"
	"strings"
	"testing"
	"time"
)

func TestRemoteSettingsComeFromTheEnvironment(t *testing.T) {
	t.Setenv("POCL_DEVICES", " remote cpu  remote")
	t.Setenv("POCL_REMOTE0_PARAMETERS", "127.0.0.1:21000/1")
	t.Setenv("POCL_REMOTE1_PARAMETERS", "")
	if got, want := RemoteDevices(), []string{"127.0.0.1:21000/1", "(POCL_REMOTE1_PARAMETERS is not set)"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	for text, want := range map[string]time.Duration{"": 30 * time.Second, " 2m ": 2 * time.Minute, "45": 0, "-1s": 0, "0": 0} {
		t.Setenv("CLOVE_REMOTE_TIMEOUT", text)
		got, err := RemoteTimeout()
		if got != want || (want == 0) != (err != nil && strings.Contains(err.Error(), "CLOVE_REMOTE_TIMEOUT")) {
			t.Errorf("%q gives %v and %v", text, got, err)
		}
	}
}
