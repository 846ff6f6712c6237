// Command demo shows tidegate's main job on a real API server and the sandbox, and fails if a step does not happen.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"tidegate.dev/tidegate/internal/testing/testenv"
)

func main() {
	screen := newScreen(os.Stdout)
	keep := flag.Bool("keep", false, "only set up, and keep everything running until Ctrl-C")
	timeout := flag.Duration("timeout", 2*time.Minute, "how long to wait for one step")
	flag.DurationVar(&screen.pause, "pause", screen.pause, "reading time for each line")
	flag.Parse()

	// No signal may end the process before the servers are stopped: they would outlive it.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	err := run(&show{ctx: ctx, screen: screen, timeout: *timeout}, *keep)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(s *show, keep bool) (err error) {
	s.say("Starting a Kubernetes API server, the tidegate operator, and a sandbox that stands in for Estuary. Nothing leaves this machine.")
	defer func() {
		err = errors.Join(err, s.strike())
	}()
	if err := s.setUp(); err != nil {
		return err
	}
	s.await("estuaryconnection/default", "Ready", "Connected")
	if keep {
		return s.playground()
	}
	s.play()
	return s.err
}

func (s *show) playground() error {
	binary, err := testenv.Binary()
	if err := errors.Join(s.err, err); err != nil {
		return err
	}
	s.say("The playground is up, with the shop catalog and a connection to it. Paste this into another terminal:")
	s.line(plain, fmt.Sprintf(`export PATH="%s:%s:$PATH"`, filepath.Dir(binary), os.Getenv("KUBEBUILDER_ASSETS")))
	s.line(plain, fmt.Sprintf("export KUBECONFIG=%q", s.cluster.Kubeconfig))
	s.line(plain, "export FLOW_AUTH_TOKEN="+s.token)
	s.print(plain, "export TIDEGATE_ESTUARY_URL="+s.server.URL)
	s.say("The last line stands for --estuary-url " + s.server.URL + ". Then follow docs/quickstart.md, or try:")
	s.line(plain, "kubectl get tidegate")
	s.print(plain, fmt.Sprintf("tidegate fields %s --source %s", warehouse, orders))
	s.say("Ctrl-C stops and removes it all.")
	<-s.ctx.Done()
	return nil
}
