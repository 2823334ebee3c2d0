package cache

import (
	"fmt"
	"testing"
)

func TestCacheIsBoundedAndKeepsWhatIsUsed(t *testing.T) {
	c := Cache[int]{Entries: 8, KeyBytes: 1000}
	c.Add([]byte("hot"), -1)
	for i := range 1000 {
		c.Add(fmt.Append(nil, i), i)
		if v, ok := c.Get([]byte("hot")); !ok || v != -1 {
			t.Fatalf("lost the hot entry after %d others", i)
		}
	}
	if n := len(c.Clear()); n > 16 {
		t.Errorf("%d entries", n)
	}
}
