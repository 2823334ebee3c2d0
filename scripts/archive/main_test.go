package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/clove/clove/internal/testing/cltest"
)

// A user has a git configuration, a module cache and a bin folder of their own, and no network.
type user struct {
	t    *testing.T
	home string
	env  []string
}

func newUser(t *testing.T, variables ...string) *user {
	t.Helper()
	for _, program := range []string{"git", "go"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip("needs " + program)
		}
	}
	home := t.TempDir()
	return &user{t, home, append(append(os.Environ(),
		"GIT_CONFIG_GLOBAL="+filepath.Join(home, "gitconfig"), "GIT_CONFIG_NOSYSTEM=1", "GIT_ALLOW_PROTOCOL=file",
		"GOMODCACHE="+filepath.Join(home, "modules"), "GOBIN="+filepath.Join(home, "bin"), "GOFLAGS=-modcacherw -trimpath",
		"GOENV=off", "GOWORK=off", "GOPROXY=off", "GOPRIVATE=", "GONOPROXY=", "GOSUMDB=off", "CGO_ENABLED=0"), variables...)}
}

func (u *user) run(program string, args ...string) string {
	u.t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(u.t.Context(), program, args...)
	command.Dir, command.Env, command.Stderr = u.home, u.env, &stderr
	out, err := command.Output()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s%s", command, err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}

func (u *user) write(name, text string) {
	u.t.Helper()
	if err := os.WriteFile(filepath.Join(u.home, name), []byte(text), 0o644); err != nil {
		u.t.Fatal(err)
	}
}

// fetchFrom makes git take a module from a local repository.
func (u *user) fetchFrom(repository, path string) *user {
	u.run("git", "config", "--global", "url."+fileURL(repository)+".insteadOf", "https://"+path)
	u.env = append(u.env, "GOPRIVATE="+path)
	return u
}

func fileURL(path string) string { return "file:///" + strings.TrimPrefix(filepath.ToSlash(path), "/") }

func TestArchiveIsWhatGitWouldServe(t *testing.T) {
	const path = "github.com/clove/Small"
	author, proxy := newUser(t), t.TempDir()
	author.run("git", "init", "-q")
	author.write("go.mod", "module "+path+"\n")
	for _, tag := range []string{"", "v0.3.0", ""} {
		author.write("small.go", "package small // "+tag+"\n")
		author.run("git", "add", "go.mod", "small.go")
		author.run("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "-q", "-m", "Change")
		if tag != "" {
			author.run("git", "tag", tag)
		}
		author.write("small.go", "not committed")
		m, err := archive(author.home, "", proxy)
		if err != nil {
			t.Fatal(err)
		}
		download := func(u *user, version string) (got struct{ Version, Sum, GoModSum string }) {
			if err := json.Unmarshal([]byte(u.run("go", "mod", "download", "-json", path+"@"+version)), &got); err != nil {
				t.Fatal(err)
			}
			return got
		}
		want := download(newUser(t).fetchFrom(author.home, path), "HEAD")
		if got := download(newUser(t, "GOPROXY="+fileURL(proxy)), m.Version); got != want || got.Sum == "" {
			t.Errorf("the archive has %+v, and git %+v", got, want)
		}
	}
	for version, want := range map[string]string{"v0.3.0": "other contents", "1.0": "version"} {
		if _, err := archive(author.home, version, proxy); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", version, err, want)
		}
	}
}

// The module is installed as it is committed. Its dependencies come from this machine's cache.
func TestInstallsFromOutsideTheCheckout(t *testing.T) {
	cltest.Full(t)
	checkout, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	program, err := os.ReadFile("testdata/program/main.go")
	if err != nil {
		t.Fatal(err)
	}
	cache, err := exec.CommandContext(t.Context(), "sh", "-c", "go mod download && go env GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	dependencies, proxy := fileURL(filepath.Join(strings.TrimSpace(string(cache)), "cache", "download")), t.TempDir()
	m, err := archive(checkout, "", proxy)
	if err != nil {
		t.Fatal(err)
	}
	for name, set := range map[string]func(*testing.T) *user{
		"archive": func(t *testing.T) *user { return newUser(t, "GOPROXY="+fileURL(proxy)+","+dependencies) },
		"git":     func(t *testing.T) *user { return newUser(t, "GOPROXY="+dependencies).fetchFrom(checkout, m.Path) },
	} {
		t.Run(name, func(t *testing.T) {
			u := set(t)
			u.run("go", "install", m.Path+"/cmd/clove@latest")
			clove := filepath.Join(u.home, "bin", "clove")
			if got := u.run(clove, "--version"); !strings.HasPrefix(got, "clove v") || name == "archive" && got != "clove "+m.Version {
				t.Errorf("got %q from %s", got, m.Version)
			}
			if got := u.run(clove, "eval", "sum(arange(1001)**2)"); got != "333833500" {
				t.Errorf("the command gives %q", got)
			}

			u.write("main.go", string(program))
			u.run("go", "mod", "init", "example.com/program")
			u.run("go", "get", m.Path+"/nd@latest")
			if got := u.run("go", "run", "."); got != "164" { // 9 + 25 + 49 + 81
				t.Errorf("the program gives %q", got)
			}
		})
	}
}
