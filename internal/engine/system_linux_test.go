package engine

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestControlGroupsAndTheirAncestorsLimitMemory(t *testing.T) {
	for _, c := range []struct {
		files map[string]string
		want  [][2]int64 // limit and use
	}{
		{map[string]string{"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n"}, nil},
		{map[string]string{
			"proc/self/cgroup":             "0::/a/b\n",
			"sys/fs/cgroup/a/b/memory.max": "500\n", "sys/fs/cgroup/a/memory.max": "300\n", "sys/fs/cgroup/c/memory.max": "1\n",
			"sys/fs/cgroup/a/memory.stat": "anon 70\nfile 200\nshmem 5\nanon_thp 60\n",
		}, [][2]int64{{500, 0}, {300, 75}}},
		{map[string]string{
			"proc/self/cgroup": "5:cpu:/x\n4:memory:/docker/x\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "200\n",
			"sys/fs/cgroup/memory/docker/memory.limit_in_bytes": "9223372036854771712\n",
			"sys/fs/cgroup/memory/memory.stat":                  "rss 1\ntotal_cache 90\ntotal_rss 40\ntotal_shmem 2\n",
		}, [][2]int64{{200, 42}}},
		{map[string]string{
			"proc/self/cgroup": "4:cpu,memory:/x\n", "sys/fs/cgroup/cpu,memory/x/memory.limit_in_bytes": "100\n",
		}, [][2]int64{{100, 0}}},
	} {
		root := fstest.MapFS{}
		for name, text := range c.files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		var got [][2]int64
		for _, g := range controlGroups(root, 1000) {
			got = append(got, [2]int64{g.limit, g.used()})
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("got %v, want %v", got, c.want)
		}
	}
}

func FuzzControlGroups(f *testing.F) {
	f.Add("0::/a/../b\n4:memory:/\n", "300\n", "anon 70\nshmem 5\n")
	f.Fuzz(func(t *testing.T, memberships, limit, stat string) {
		root := fstest.MapFS{
			"proc/self/cgroup":         {Data: []byte(memberships)},
			"sys/fs/cgroup/memory.max": {Data: []byte(limit)}, "sys/fs/cgroup/memory.stat": {Data: []byte(stat)},
		}
		for _, g := range controlGroups(root, 1000) {
			if g.limit < 0 || g.limit >= 1000 || g.used() < 0 {
				t.Errorf("a limit of %d, with %d used", g.limit, g.used())
			}
		}
	})
}

func TestControlGroupCountsClaimsThatAreUntouched(t *testing.T) {
	defer func(old func() []controlGroup) { ownGroups = old }(ownGroups)
	ownGroups = func() []controlGroup { return []controlGroup{{root: fstest.MapFS{}, folder: ".", limit: 1 << 30}} }
	first, err := NewClaim(600 << 20)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := NewClaim(600 << 20); !errors.Is(err, ErrOutOfMemory) || !strings.Contains(err.Error(), "control group") {
		t.Errorf("a second claim of 600 MiB in a group of 1 GiB gives %v", err)
	}
	first.Release()
	second, err := NewClaim(600 << 20)
	if err != nil {
		t.Fatalf("after the first is released: %v", err)
	}
	second.Release()
}
