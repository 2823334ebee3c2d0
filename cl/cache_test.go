package cl

import "testing"

func TestCacheKeyFollowsDeviceAndDriver(t *testing.T) {
	seen := map[string]bool{}
	for _, answers := range []map[uintptr]any{nil, {0x102B: "Another GPU"}, {0x102D: "1.1"}} {
		c := &Context{devices: fakePlatform("Fake", answers).devices}
		seen[c.cacheKey("program", "source", nil)] = true
	}
	if len(seen) != 3 {
		t.Errorf("three devices have the keys %v", seen)
	}
}
