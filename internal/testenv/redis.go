package testenv

import (
	"bufio"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

// A Redis is a redis-server on loopback that lasts as long as its test.
type Redis struct {
	// Addr is the server's host and port, which a restart keeps.
	Addr string

	t      testing.TB
	dir    string
	args   []string
	cmd    *exec.Cmd
	tls    *tls.Config // nil for plain TCP
	client *goredis.Client
}

// StartRedis starts an empty server with settings that the store accepts. Further
// arguments, such as "--appendonly", "no", override them.
func StartRedis(t testing.TB, args ...string) *Redis {
	t.Helper()
	r := newRedis(t)
	r.args = append(r.args, args...)
	r.Restart()
	return r
}

// newRedis returns a server that is not yet started.
func newRedis(t testing.TB) *Redis {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
	r := &Redis{Addr: listener.Addr().String(), t: t, dir: t.TempDir()}
	host, port, _ := net.SplitHostPort(r.Addr)
	r.args = []string{
		"--bind", host, "--port", port, "--dir", r.dir, "--logfile", "redis.log",
		"--appendonly", "yes", "--save", "",
	}
	t.Cleanup(r.Kill)
	return r
}

// URL returns the server's address as a redis:// URL.
func (r *Redis) URL() string { return "redis://" + r.Addr }

// Kill sends SIGKILL and waits for the exit.
func (r *Redis) Kill() {
	if r.cmd != nil {
		// Both fail only to say that the process is dead.
		_ = r.cmd.Process.Kill()
		_ = r.cmd.Wait()
		r.cmd = nil
	}
}

// Signal sends the server a signal: SIGSTOP makes it hang until SIGCONT.
func (r *Redis) Signal(sig os.Signal) {
	r.t.Helper()
	if err := r.cmd.Process.Signal(sig); err != nil {
		r.t.Fatal(err)
	}
}

// Restart kills the server if it runs, starts it on the same data, and waits
// until it responds.
func (r *Redis) Restart() {
	r.t.Helper()
	r.Kill()
	cmd := exec.Command(FindProgram(r.t, "redis-server"), r.args...)
	if err := cmd.Start(); err != nil {
		r.t.Fatal(err)
	}
	r.cmd = cmd
	for deadline := time.Now().Add(20 * time.Second); !r.respondsToPing(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			log, _ := os.ReadFile(filepath.Join(r.dir, "redis.log"))
			r.t.Fatalf("redis-server %q did not start:\n%s", r.args, log)
		}
	}
}

func (r *Redis) respondsToPing() bool {
	conn, err := net.Dial("tcp", r.Addr)
	if err != nil {
		return false
	}
	defer conn.Close()
	if r.tls != nil {
		conn = tls.Client(conn, r.tls)
	}
	_ = conn.SetDeadline(time.Now().Add(time.Second))
	fmt.Fprint(conn, "PING\r\n")
	response, err := bufio.NewReader(conn).ReadString('\n')
	return err == nil && !strings.HasPrefix(response, "-LOADING")
}
