package cli

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/catalogfile"
	"tidegate.dev/tidegate/internal/cli/planview"
	"tidegate.dev/tidegate/internal/estuary"
	"tidegate.dev/tidegate/internal/live"
	"tidegate.dev/tidegate/internal/offline"
	"tidegate.dev/tidegate/internal/rehearsal"
)

const (
	tokenVariable   = "FLOW_AUTH_TOKEN"
	urlVariable     = "TIDEGATE_ESTUARY_URL"
	restKeyVariable = "ESTUARY_REST_API_KEY"
)

// accountFlags say where Estuary is.
type accountFlags struct{ url, restURL string }

func (f *accountFlags) addTo(command *cobra.Command, drafts bool) {
	command.Flags().StringVar(&f.url, "estuary-url", "", "`URL` of Estuary's API (default\n$"+urlVariable+", or else\n"+estuary.DefaultURL+")")
	if drafts {
		command.Flags().StringVar(&f.restURL, "estuary-rest-url", "", "`URL` of Estuary's REST API, whose key is\nread from "+restKeyVariable)
	}
}

func (f *accountFlags) config() estuary.Config {
	return estuary.Config{
		URL: cmp.Or(f.url, os.Getenv(urlVariable), estuary.DefaultURL), RESTURL: f.restURL, RESTKey: os.Getenv(restKeyVariable), AllowAccessToken: true,
	}
}

// sourceFlags say where live specs come from.
type sourceFlags struct {
	accountFlags
	file string
}

func (f *sourceFlags) addTo(command *cobra.Command, drafts bool) {
	f.accountFlags.addTo(command, drafts)
	command.Flags().StringVar(&f.file, "catalog", "", "read specs from this flow.yaml `FILE`, and\nnot from Estuary with "+tokenVariable)
}

func (f *sourceFlags) open() (rehearsal.Catalog, error) {
	if f.file != "" {
		specs, err := catalogfile.Load(f.file)
		if err != nil {
			return nil, err
		}
		return offline.New(specs)
	}
	token := os.Getenv(tokenVariable)
	if token == "" {
		return nil, errors.New("there is no catalog to read: set " + tokenVariable + " to a token from Estuary's dashboard, or give --catalog flow.yaml")
	}
	client, err := estuary.New(f.config(), token)
	if err != nil {
		return nil, err
	}
	return account{live.NewSession(client, live.NewCache(0))}, nil
}

// caveats say what the source cannot know.
func (f *sourceFlags) caveats() []string {
	if f.file == "" {
		return nil
	}
	return []string{planview.FilesCannotKnow}
}

// account is Estuary as a catalog.
type account struct{ *live.Session }

func (a account) Names(ctx context.Context, prefix string) (map[string]catalog.Type, error) {
	return a.Client.Names(ctx, prefix)
}

func (a account) Readers(ctx context.Context, collection string) ([]string, error) {
	return a.Client.Readers(ctx, collection)
}

// readSpec reads one spec, which must be of the given type.
func readSpec(ctx context.Context, source rehearsal.Catalog, specType catalog.Type, name string) (*catalog.Spec, error) {
	grants, err := source.Grants(ctx)
	if err != nil {
		return nil, err
	}
	specs, err := source.Specs(ctx, []string{name})
	if err != nil {
		return nil, err
	}
	if obstacle := rehearsal.Unreadable(ctx, source, grants, specs[name], specType, name); obstacle != nil {
		return nil, errors.New(obstacle.Message)
	}
	return specs[name], nil
}
