package estuary

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog"
)

// Drafts are the calls that make a publication. Both APIs provide them, on the same rows and ids.
type Drafts interface {
	Create(ctx context.Context, detail string) (catalog.ID, error)
	// Stage sends nothing unless every spec is valid.
	Stage(ctx context.Context, draft catalog.ID, specs []catalog.Staged) error
	// Publish queues a job and returns its id.
	Publish(ctx context.Context, draft catalog.ID, dryRun bool, detail string) (catalog.ID, error)
	// Poll reads a job. Its errors last only as long as its draft.
	Poll(ctx context.Context, draft, job catalog.ID) (Publication, error)
	// Delete succeeds if the draft is already gone.
	Delete(ctx context.Context, draft catalog.ID) error
	// List returns the drafts of the token's user.
	List(ctx context.Context) ([]Draft, error)
}

// Draft is a draft without its specs.
type Draft struct {
	ID        catalog.ID `json:"id"`
	Detail    string     `json:"detail"`
	CreatedAt time.Time  `json:"createdAt"`
}

// The statuses of a job that tidegate tells apart. Estuary has others, and may add more.
const (
	StatusQueued              = "queued"
	StatusSuccess             = "success"
	StatusPublishFailed       = "publishFailed"
	StatusExpectPubIDMismatch = "expectPubIdMismatch"
	StatusBuildIDLockFailure  = "buildIdLockFailure"
)

// Publication is the state of a job.
type Publication struct {
	// Status is empty if Estuary does not know the job.
	Status string
	PubID  catalog.ID
	// Moved names the specs on which the job lost a lock.
	Moved  []string
	Errors []DraftError
}

// DraftError is an error as Estuary wrote it. It must pass through Scrub before it is shown.
type DraftError struct {
	CatalogName string `json:"catalogName"`
	Scope       string `json:"scope"`
	Detail      string `json:"detail"`
}

// Drafts returns the calls of the API that Probe chose.
func (c *Client) Drafts(ctx context.Context) (Drafts, error) {
	switch api, err := c.Probe(ctx); {
	case err != nil:
		return nil, err
	case api == REST:
		return restDrafts{c}, nil
	}
	return graphQLDrafts{c}, nil
}

// encodeStaged is the only way for a spec onto the wire.
func encodeStaged[Row any](specs []catalog.Staged, encode func(catalog.Staged) Row) ([]Row, error) {
	rows := make([]Row, len(specs))
	for i, spec := range specs {
		if err := spec.Validate(); err != nil {
			return nil, err
		}
		rows[i] = encode(spec)
	}
	return rows, nil
}

type graphQLDrafts struct{ client *Client }

type created struct {
	ID catalog.ID `json:"id"`
}

// id does not let a write that was answered without an id pass for one that did not happen.
func (c created) id(operation string, err error) (catalog.ID, error) {
	if err == nil && c.ID == "" {
		err = &Error{Operation: operation, Text: "the answer holds no id", faulted: true, write: true}
	}
	return c.ID, err
}

type createDraftVariables struct {
	Detail string `json:"detail"`
}

type createDraftResult struct {
	Draft created `json:"createDraft"`
}

func (d graphQLDrafts) Create(ctx context.Context, detail string) (catalog.ID, error) {
	result, err := opCreateDraft.run(ctx, d.client, createDraftVariables{detail})
	return result.Draft.id(opCreateDraft.name, err)
}

type stageVariables struct {
	DraftID catalog.ID   `json:"draftId"`
	Specs   []stagedSpec `json:"specs"`
}

type stagedSpec struct {
	Name        string         `json:"catalogName"`
	Type        catalog.Type   `json:"catalogType"`
	ExpectPubID catalog.ID     `json:"expectPubId"`
	Model       jsontext.Value `json:"model"`
}

func (d graphQLDrafts) Stage(ctx context.Context, draft catalog.ID, specs []catalog.Staged) error {
	rows, err := encodeStaged(specs, func(s catalog.Staged) stagedSpec {
		return stagedSpec{s.Name(), s.Type(), s.ExpectPubID(), s.Model()}
	})
	if err != nil {
		return err
	}
	_, err = opStage.run(ctx, d.client, stageVariables{draft, rows})
	if errors.Is(err, ErrTooLarge) {
		// REST writes to the same draft, and takes larger requests.
		if restErr := restDrafts(d).Stage(ctx, draft, specs); !errors.Is(restErr, ErrNoPublicationAPI) {
			return restErr
		}
	}
	return err
}

type publishVariables struct {
	DraftID catalog.ID `json:"draftId"`
	DryRun  bool       `json:"dryRun"`
	Detail  string     `json:"detail,omitzero"`
}

type publishResult struct {
	Job created `json:"createPublication"`
}

func (d graphQLDrafts) Publish(ctx context.Context, draft catalog.ID, dryRun bool, detail string) (catalog.ID, error) {
	result, err := opPublish.run(ctx, d.client, publishVariables{draft, dryRun, detail})
	return result.Job.id(opPublish.name, err)
}

type pollResult struct {
	Job struct {
		Status struct {
			Type         string `json:"type"`
			LockFailures []struct {
				Name string `json:"catalogName"`
			} `json:"lockFailures"`
		} `json:"status"`
		PubID  catalog.ID   `json:"pubId"`
		Errors []DraftError `json:"errors"`
	} `json:"publication"`
}

func (d graphQLDrafts) Poll(ctx context.Context, _, job catalog.ID) (Publication, error) {
	result, err := opPoll.run(ctx, d.client, idVariables{job})
	publication := Publication{Status: result.Job.Status.Type, PubID: result.Job.PubID, Errors: result.Job.Errors}
	for _, lock := range result.Job.Status.LockFailures {
		publication.Moved = append(publication.Moved, lock.Name)
	}
	return publication, err
}

func (d graphQLDrafts) Delete(ctx context.Context, draft catalog.ID) error {
	_, err := opDeleteDraft.run(ctx, d.client, idVariables{draft})
	return err
}

type draftsResult struct {
	Drafts connection[Draft] `json:"drafts"`
}

func (r draftsResult) Page() connection[Draft] { return r.Drafts }

func (d graphQLDrafts) List(ctx context.Context) ([]Draft, error) {
	return list(ctx, d.client, opDrafts, func(at cursor) cursor { return at })
}
