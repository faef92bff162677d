// Package zktest runs a real Apache ZooKeeper for tests.
package zktest

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	patience = 90 * time.Second
	poll     = 20 * time.Millisecond
)

// Server is one ZooKeeper process on loopback.
type Server struct {
	// Addr is its host:port, which stays the same across restarts.
	Addr string

	tb      testing.TB
	dir     string
	process *exec.Cmd
	exited  chan struct{}
}

// Start runs a server until the test ends. It fails the test if ZooKeeper is not installed.
func Start(tb testing.TB) *Server {
	tb.Helper()
	s := &Server{Addr: freeAddress(tb), tb: tb, dir: tb.TempDir()}
	tb.Cleanup(s.Stop)
	s.start(s.Addr)
	return s
}

// Stop kills the server, if it runs.
func (s *Server) Stop() {
	if s.process != nil {
		_ = s.process.Process.Kill() // It fails only for a process that has gone.
		<-s.exited
		s.process = nil
	}
}

// Restart stops the server if it runs, and starts it on the same port and data. Its sessions live on.
func (s *Server) Restart() {
	s.tb.Helper()
	s.Stop()
	s.start(s.Addr)
}

// ExpireSessions is Restart after an outage that no session survives: in between, the server
// runs where no client finds it until every session has timed out.
func (s *Server) ExpireSessions() {
	s.tb.Helper()
	s.Stop()
	hidden := freeAddress(s.tb)
	s.start(hidden)
	// Sessions are listed as indented ids. The second wait is for their closing to be committed.
	require.Eventually(s.tb, func() bool {
		dump := ask(hidden, "dump")
		return strings.Contains(dump, "Sessions with Ephemerals (0)") && !strings.Contains(dump, "\t0x") &&
			strings.Contains(ask(hidden, "srvr"), "Outstanding: 0")
	}, patience, poll, "ZooKeeper's sessions did not expire")
	s.Restart()
}

// Wipe is Restart with all data lost, sessions included.
func (s *Server) Wipe() {
	s.tb.Helper()
	s.Stop()
	require.NoError(s.tb, os.RemoveAll(filepath.Join(s.dir, "data")))
	s.start(s.Addr)
}

// Freeze suspends the server, whose connections stay open and silent until Thaw.
func (s *Server) Freeze() {
	s.tb.Helper()
	require.NoError(s.tb, s.process.Process.Signal(syscall.SIGSTOP))
}

// Thaw ends a Freeze.
func (s *Server) Thaw() {
	s.tb.Helper()
	require.NoError(s.tb, s.process.Process.Signal(syscall.SIGCONT))
}

func (s *Server) start(address string) {
	s.tb.Helper()
	java, classPath := installation(s.tb)
	host, port, _ := net.SplitHostPort(address)
	config := filepath.Join(s.dir, "zoo.cfg")
	require.NoError(s.tb, os.WriteFile(config, fmt.Appendf(nil,
		"dataDir=%s\nclientPortAddress=%s\nclientPort=%s\ntickTime=500\nmaxClientCnxns=0\n", filepath.Join(s.dir, "data"), host, port), 0o600))

	var output strings.Builder
	process := exec.Command(java, "-cp", classPath,
		"-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData",
		"-Dzookeeper.admin.enableServer=false", "-Dzookeeper.jmx.log4j.disable=true", "-Dzookeeper.4lw.commands.whitelist=srvr,dump",
		"-Dzookeeper.forceSync=no", "-Dzookeeper.preAllocSize=1024",
		"org.apache.zookeeper.server.ZooKeeperServerMain", config)
	process.Stdout, process.Stderr = &output, &output
	process.SysProcAttr = endWithParent()
	require.NoError(s.tb, process.Start())
	exited := make(chan struct{})
	s.process, s.exited = process, exited
	go func() {
		_ = process.Wait() // It is always killed.
		close(exited)
	}()

	for deadline := time.After(patience); !strings.Contains(ask(address, "srvr"), "Mode: standalone"); {
		select {
		case <-time.After(poll):
		case <-exited:
			s.tb.Fatalf("ZooKeeper exited as it started:\n%s", &output)
		case <-deadline:
			s.Stop()
			s.tb.Fatalf("ZooKeeper did not start within %s:\n%s", patience, &output)
		}
	}
}

// installation finds Debian's package or Homebrew's, whose Java is not on the PATH.
func installation(tb testing.TB) (java, classPath string) {
	tb.Helper()
	const debian = "/usr/share/java/zookeeper.jar"
	if _, err := os.Stat(debian); err == nil {
		return "java", debian
	}
	for _, homebrew := range []string{"/opt/homebrew/opt", "/usr/local/opt"} {
		libexec := filepath.Join(homebrew, "zookeeper", "libexec")
		if _, err := os.Stat(libexec); err == nil {
			return filepath.Join(homebrew, "openjdk", "bin", "java"), libexec + "/*:" + libexec + "/lib/*"
		}
	}
	tb.Fatal(`these tests need ZooKeeper: run "sudo apt-get install zookeeper" or "brew install zookeeper"`)
	return "", ""
}

// ask sends one of ZooKeeper's four-letter commands. It returns "" if there is no answer.
func ask(address, command string) string {
	conn, err := net.DialTimeout("tcp", address, time.Second)
	if err != nil {
		return ""
	}
	defer func() { _ = conn.Close() }()
	_ = conn.SetDeadline(time.Now().Add(time.Second))
	_, _ = io.WriteString(conn, command)
	answer, _ := io.ReadAll(conn)
	return string(answer)
}

func freeAddress(tb testing.TB) string {
	tb.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(tb, err)
	require.NoError(tb, listener.Close())
	return listener.Addr().String()
}
