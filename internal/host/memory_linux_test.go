package host

import (
	"testing"
	"testing/fstest"
)

func TestControlGroupsLowerTheLimit(t *testing.T) {
	for want, files := range map[uint64]map[string]string{
		1000: {"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n"},
		300: {
			"proc/self/cgroup":             "0::/a/b\n",
			"sys/fs/cgroup/a/b/memory.max": "500\n", "sys/fs/cgroup/a/memory.max": "300\n", "sys/fs/cgroup/c/memory.max": "1\n",
		},
		200: {"proc/self/cgroup": "5:cpu:/x\n4:memory:/docker/x\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "200\n"},
	} {
		root := fstest.MapFS{}
		for name, text := range files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := cgroupLimit(root, 1000); got != want {
			t.Errorf("got %d, want %d", got, want)
		}
	}
}
