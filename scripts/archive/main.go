// Archive writes the committed module into a folder that GOPROXY=file://… can serve, and
// prints its version. Run it in the checkout:
//
//	go run ./scripts/archive [-version v1.2.3] FOLDER
//
// The version is by default the one that the go command gives the commit: its tag, or else
// a pseudo-version. The archive then has the same checksum as a download from git.
package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
	"golang.org/x/mod/zip"
)

func main() {
	version := flag.String("version", "", "the version to give the module, instead of the commit's own")
	flag.Parse()
	if flag.NArg() != 1 {
		fmt.Fprintln(os.Stderr, "usage: go run ./scripts/archive [-version v1.2.3] FOLDER")
		os.Exit(2)
	}
	if changes, _ := git(".", "status", "--porcelain", "--untracked-files=no"); changes != "" {
		fmt.Fprintln(os.Stderr, "archive: changes that are not committed are left out")
	}
	m, err := archive(".", *version, flag.Arg(0))
	if err != nil {
		fmt.Fprintln(os.Stderr, "archive:", err)
		os.Exit(1)
	}
	fmt.Println(m.Version)
}

func git(folder string, args ...string) (string, error) {
	var stderr strings.Builder
	command := exec.Command("git", args...)
	command.Dir, command.Stderr = folder, &stderr
	out, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return string(out), nil
}

// archive adds the checkout's HEAD to the versions in the proxy's folder.
func archive(checkout, version, proxy string) (m module.Version, err error) {
	// Package zip does not know a linked worktree, but the main one has its commits too.
	repository, err1 := git(checkout, "rev-parse", "--path-format=absolute", "--git-common-dir")
	goMod, err2 := git(checkout, "show", "HEAD:go.mod")
	head, err3 := git(checkout, "show", "--no-patch", "--no-show-signature", "--format=%H %ct", "HEAD")
	if err := errors.Join(err1, err2, err3); err != nil {
		return m, err
	}
	var hash string
	var seconds int64
	if _, err := fmt.Sscan(head, &hash, &seconds); err != nil {
		return m, err
	}
	committed := time.Unix(seconds, 0).UTC()
	m = module.Version{Path: modfile.ModulePath([]byte(goMod)), Version: version}
	if version == "" {
		if m.Version, err = versionOf(checkout, m.Path, hash, committed); err != nil {
			return m, err
		}
	}
	var packed bytes.Buffer
	if err := zip.CreateFromVCS(&packed, m, filepath.Dir(strings.TrimSpace(repository)), hash, ""); err != nil {
		return m, err
	}
	return m, publish(proxy, m, committed, packed.Bytes(), []byte(goMod))
}

func versionOf(checkout, path, hash string, committed time.Time) (string, error) {
	highest := func(filter string) (string, error) {
		tags, err := git(checkout, "tag", filter, hash)
		best := ""
		for tag := range strings.FieldsSeq(tags) {
			if tag == semver.Canonical(tag) && module.Check(path, tag) == nil && semver.Compare(tag, best) > 0 {
				best = tag
			}
		}
		return best, err
	}
	if tag, err := highest("--points-at"); tag != "" || err != nil {
		return tag, err
	}
	older, err := highest("--merged")
	_, major, _ := module.SplitPathVersion(path)
	return module.PseudoVersion(module.PathMajorPrefix(major), older, committed, hash[:12]), err
}

func publish(proxy string, m module.Version, committed time.Time, packed, goMod []byte) error {
	path, err1 := module.EscapePath(m.Path)
	version, err2 := module.EscapeVersion(m.Version)
	info, err3 := json.Marshal(map[string]string{"Version": m.Version, "Time": committed.Format(time.RFC3339)})
	folder := filepath.Join(proxy, filepath.FromSlash(path), "@v")
	if err := errors.Join(err1, err2, err3, os.MkdirAll(folder, 0o755)); err != nil {
		return err
	}
	// Those who have fetched a version have its checksum, and would refuse another.
	stem := filepath.Join(folder, version)
	if old, err := os.ReadFile(stem + ".zip"); err == nil && !bytes.Equal(old, packed) {
		return fmt.Errorf("%s already has %s with other contents; choose a new version", proxy, m.Version)
	}
	list, err := os.ReadFile(filepath.Join(folder, "list"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	// The time lets the go command choose the latest among pseudo-versions.
	if entry := m.Version + " " + committed.Format(time.RFC3339); !slices.Contains(strings.Split(string(list), "\n"), entry) {
		list = append(list, entry+"\n"...)
	}
	return errors.Join(os.WriteFile(stem+".zip", packed, 0o644), os.WriteFile(stem+".mod", goMod, 0o644),
		os.WriteFile(stem+".info", info, 0o644), os.WriteFile(filepath.Join(folder, "list"), list, 0o644))
}
