package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/clove/clove/cl"
	"github.com/clove/clove/internal/testing/cltest"
)

func TestDevicesEndsWithTheHostAndHasOneDefault(t *testing.T) {
	var list []struct {
		Selector, Name string
		Default        bool
	}
	got := clove("devices", "--json")
	if err := json.Unmarshal([]byte(got.stdout), &list); err != nil || got.status != 0 {
		t.Fatalf("%v in %+v", err, got)
	}
	table, defaults := clove("devices").stdout, 0
	for i, d := range list {
		if d.Default {
			defaults++
		}
		if !strings.Contains(table, "\n"+d.Selector+" ") || !strings.Contains(table, d.Name) {
			t.Errorf("the table lacks %+v:\n%s", d, table)
		}
		if i == len(list)-1 {
			break
		}
		if chosen, err := cl.SelectDevice(d.Selector); err != nil || chosen.String() != d.Name {
			t.Errorf("%s selects %v, not %s: %v", d.Selector, chosen, d.Name, err)
		}
	}
	if defaults != 1 || list[len(list)-1].Selector != "host" {
		t.Errorf("got %+v", list)
	}
}

// propertyBlocks reads lines of a name and a value, and starts a new block at
// each property with the given name.
func propertyBlocks(text, start string) []map[string]string {
	var blocks []map[string]string
	for _, m := range regexp.MustCompile(`(?m)^(?:\[.*?\])? +(CL_\w+) *(.*)$`).FindAllStringSubmatch(text, -1) {
		if m[1] == start {
			blocks = append(blocks, map[string]string{})
		}
		if n := len(blocks); n > 0 && strings.HasPrefix(m[1], "CL_PLATFORM") == strings.HasPrefix(start, "CL_PLATFORM") {
			blocks[n-1][m[1]] = m[2]
		}
	}
	return blocks
}

// words brings a value from either program to one form: numbers in decimal, and
// constants without their prefixes.
func words(value string) []string {
	prefix := regexp.MustCompile(`^CL_(DEVICE_(TYPE|SVM|PARTITION|AFFINITY_DOMAIN|ATOMIC|QUEUE)_|FP_|EXEC_|QUEUE_)?|_ENABLE$`)
	cache := strings.NewReplacer("READ_WRITE_CACHE", "READ_WRITE", "READ_ONLY_CACHE", "READ_ONLY")
	var list []string
	for _, word := range strings.FieldsFunc(value, func(r rune) bool { return strings.ContainsRune(" |;", r) }) {
		if name, packed, ok := strings.Cut(word, ":0x"); ok {
			list = append(list, words(name+" "+unpack("0x"+packed))...)
			continue
		}
		if n, err := strconv.ParseUint(word, 0, 64); err == nil {
			word = strconv.FormatUint(n, 10)
		}
		word = strings.ToLower(strings.ReplaceAll(prefix.ReplaceAllString(cache.Replace(word), ""), "_", "-"))
		if word != "none" {
			list = append(list, word)
		}
	}
	slices.Sort(list)
	return list
}

func unpack(version string) string {
	n, _ := strconv.ParseUint(version, 0, 32)
	return strings.TrimSuffix(fmt.Sprintf("%d.%d.%d", n>>22, n>>12&0x3ff, n&0xfff), ".0")
}

func TestDevicesAgreesWithClinfo(t *testing.T) {
	cltest.Devices(t)
	if _, err := exec.LookPath("clinfo"); err != nil {
		t.Skip("needs clinfo")
	}
	raw, err := exec.CommandContext(t.Context(), "clinfo", "--raw").Output()
	if err != nil {
		t.Fatal(err)
	}
	verbose := clove("devices", "-v").stdout
	for start, least := range map[string]int{"CL_DEVICE_NAME": 60, "CL_PLATFORM_NAME": 5} {
		theirs := propertyBlocks(string(raw), start)
		for _, ours := range propertyBlocks(verbose, start) {
			i := slices.IndexFunc(theirs, func(b map[string]string) bool {
				return strings.TrimSpace(b[start]) == ours[start] && len(b) > 1
			})
			if i < 0 {
				t.Errorf("clinfo does not list %s", ours[start])
				continue
			}
			if shared := compareProperties(t, ours, theirs[i]); shared < least {
				t.Errorf("only %d properties of %s were compared", shared, ours[start])
			} else {
				t.Logf("%s: %d properties", ours[start], shared)
			}
		}
	}
}

func compareProperties(t *testing.T, ours, theirs map[string]string) (shared int) {
	for name, got := range ours {
		want, ok := theirs[name]
		if !ok || strings.HasPrefix(want, "<") { // clinfo's own query failed
			continue
		}
		if strings.HasSuffix(name, "NUMERIC_VERSION") {
			want = unpack(strings.Fields(want)[0])
		}
		want = strings.TrimPrefix(want, "PCI-E, ")
		// A way to divide a device that only Intel has.
		want = strings.ReplaceAll(want, "CL_DEVICE_PARTITION_BY_NAMES_INTEL", "0x4052")
		// PoCL sets this bit for every type, and clinfo shows it for float alone.
		if name == "CL_DEVICE_DOUBLE_FP_CONFIG" || name == "CL_DEVICE_HALF_FP_CONFIG" {
			got = strings.TrimSuffix(got, "|correctly-rounded-divide-sqrt")
		}
		if shared++; !slices.Equal(words(got), words(want)) {
			t.Errorf("%s is %q, and clinfo says %q", name, got, want)
		}
	}
	return shared
}
