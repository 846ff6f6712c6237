package main

import (
	"embed"
	"errors"
	"io/fs"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"time"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalogfile"
	"tidegate.dev/tidegate/internal/testing/sandbox"
	"tidegate.dev/tidegate/internal/testing/testenv"
)

//go:embed manifests
var manifests embed.FS

// stage is all that runs during the demo.
type stage struct {
	estuary  *sandbox.Sandbox
	server   *httptest.Server
	token    string
	cluster  *testenv.Cluster
	operator *testenv.Operator
	cleanUps []func() error
}

// setUp starts everything, and moves into a folder with a copy of the manifests. Call strike even if it fails.
func (s *stage) setUp() (err error) {
	if err := s.startEstuary(); err != nil {
		return err
	}
	if s.cluster, err = testenv.Start(); err != nil {
		return err
	}
	s.cleanUps = append(s.cleanUps, s.cluster.Stop)
	if s.operator, err = s.cluster.StartOperator(s.server.URL, nil); err != nil {
		return err
	}
	s.cleanUps = append(s.cleanUps, func() error { s.operator.Kill(); return nil })
	if err := s.enterWorkspace(); err != nil {
		return err
	}
	if _, err := s.cluster.Kubectl(s.token, "create", "secret", "generic", "estuary", "--from-file=token=/dev/stdin"); err != nil {
		return err
	}
	_, err = s.cluster.Kubectl("", "apply", "-f", "connection.yaml")
	return err
}

func (s *stage) startEstuary() error {
	specs, err := catalogfile.Load(filepath.Join(testenv.Root(), "config", "samples", "catalog", "flow.yaml"))
	if err != nil {
		return err
	}
	s.estuary = sandbox.New(sandbox.Options{BuildTime: 100 * time.Millisecond, ActivationDelay: 400 * time.Millisecond})
	s.server = httptest.NewServer(s.estuary)
	s.cleanUps = append(s.cleanUps, func() error { s.estuary.Close(); s.server.Close(); return nil })
	s.token = s.estuary.Token("tidegate@example.com", catalog.Grant{Prefix: "acmeCo/", Edit: true})
	return s.estuary.Load(specs)
}

func (s *stage) enterWorkspace() error {
	dir, err := os.MkdirTemp("", "tidegate-demo-")
	if err != nil {
		return err
	}
	s.cleanUps = append(s.cleanUps, func() error { return os.RemoveAll(dir) })
	files, err := fs.Sub(manifests, "manifests")
	if err != nil {
		return err
	}
	return errors.Join(os.CopyFS(dir, files), os.Chdir(dir))
}

// strike stops and removes whatever setUp got to.
func (s *stage) strike() (err error) {
	for _, cleanUp := range slices.Backward(s.cleanUps) {
		err = errors.Join(err, cleanUp())
	}
	return err
}
