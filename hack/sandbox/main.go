// Command sandbox serves a local stand-in for Estuary, and prints a refresh token for it.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalogfile"
	"tidegate.dev/tidegate/internal/testing/sandbox"
)

var apis = map[string]sandbox.API{"both": sandbox.BothAPIs, "graphql": sandbox.GraphQLOnly, "rest": sandbox.RESTOnly}

func main() {
	var options sandbox.Options
	listen := flag.String("listen", "127.0.0.1:8675", "address to listen on")
	file := flag.String("catalog", "config/samples/catalog/flow.yaml", "flow.yaml to load")
	user := flag.String("user", "tidegate@example.com", "user whom the token belongs to")
	flag.Func("api", "where drafts and publications are served: both (default), graphql or rest", func(name string) error {
		api, known := apis[name]
		if !known {
			return errors.New("use both, graphql or rest")
		}
		options.API = api
		return nil
	})
	flag.DurationVar(&options.BuildTime, "build-time", 300*time.Millisecond, "how long a job stays queued")
	flag.DurationVar(&options.CommitDelay, "commit-delay", 0, "time from a publication's reads to its commit")
	flag.IntVar(&options.MaxAnswer, "max-answer", sandbox.HostedMaxAnswer, "bytes in the largest answer, or 0 for no limit")
	flag.DurationVar(&options.ActivationDelay, "activation-delay", time.Second, "time from a commit to its effect on tables")
	flag.DurationVar(&options.ApplyDelay, "apply-delay", 0, "how much longer a task takes to load a build, while it reads OK")
	flag.DurationVar(&options.RedirectWait, "redirect-wait", time.Second, "how long a refusal stays provisional")
	flag.DurationVar(&options.TokenLifetime, "token-lifetime", time.Hour, "lifetime of an access token")
	flag.Parse()

	if err := run(*listen, *file, *user, options); err != nil {
		fmt.Fprintln(os.Stderr, "sandbox:", err)
		os.Exit(1)
	}
}

func run(listen, file, user string, options sandbox.Options) error {
	specs, err := catalogfile.Load(file)
	if err != nil {
		return err
	}
	estuary := sandbox.New(options)
	defer estuary.Close()
	if err := estuary.Load(specs); err != nil {
		return fmt.Errorf("loading %s: %w", file, err)
	}
	listener, err := net.Listen("tcp", listen)
	if err != nil {
		return err
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	server := &http.Server{Handler: estuary, ReadHeaderTimeout: time.Minute}
	context.AfterFunc(ctx, func() { _ = server.Close() })

	address := "http://" + listener.Addr().String()
	fmt.Fprintf(os.Stderr, "A stand-in for Estuary serves %d specs at %s\n", len(specs), address)
	if options.API != sandbox.GraphQLOnly {
		fmt.Fprintf(os.Stderr, "PostgREST is at %s%s, with the key %s\n", address, sandbox.RESTPath, sandbox.RESTKey)
	}
	fmt.Fprintln(os.Stderr, "Refresh token:")
	fmt.Println(estuary.Token(user, tenantGrants(specs)...))
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// tenantGrants makes the user an admin of every tenant in the catalog.
func tenantGrants(specs map[string]*catalog.Spec) catalog.Grants {
	var grants catalog.Grants
	for name := range specs {
		if tenant, _, _ := strings.Cut(name, "/"); !grants.CanEdit(name) {
			grants = append(grants, catalog.Grant{Prefix: tenant + "/", Edit: true})
		}
	}
	return grants
}
