package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A page is a file of the manual, divided into prose and fenced blocks.
type page struct {
	path, prose string
	blocks      []block
}

type block struct {
	language, text string
	line           int
}

var fence = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func readPage(t *testing.T, path string) page {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	text := string(data)
	p := page{path: path, prose: fence.ReplaceAllString(text, "")}
	for _, m := range fence.FindAllStringSubmatchIndex(text, -1) {
		p.blocks = append(p.blocks, block{text[m[2]:m[3]], text[m[4]:m[5]], 1 + strings.Count(text[:m[4]], "\n")})
	}
	return p
}

func readPages(t *testing.T) (pages []page) {
	t.Helper()
	paths, err := filepath.Glob("*.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range append(paths, "../README.md", "../examples/README.md") {
		pages = append(pages, readPage(t, path))
	}
	return pages
}

var (
	link        = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.*)$`)
	punctuation = regexp.MustCompile(`[^\pL\pN _-]`)
	quoted      = regexp.MustCompile("`[^`\n]*`")
)

func TestLinksLeadSomewhere(t *testing.T) {
	for _, p := range readPages(t) {
		for _, m := range link.FindAllStringSubmatch(quoted.ReplaceAllString(p.prose, ""), -1) {
			target := p.path
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(p.path), m[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s: %v", p.path, err)
			} else if m[2] != "" && !readPage(t, target).hasAnchor(m[2]) {
				t.Errorf("%s: %s has no heading #%s", p.path, target, m[2])
			}
		}
	}
}

func (p page) hasAnchor(anchor string) bool {
	for _, m := range heading.FindAllStringSubmatch(p.prose, -1) {
		if strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-") == anchor {
			return true
		}
	}
	return false
}
