package sandbox

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/testing/sandbox/build"
	"tidegate.dev/tidegate/internal/testing/sandbox/model"
)

func idCell(id catalog.ID) jsontext.Value    { return textCell(colons(id)) }
func timeCell(t time.Time) jsontext.Value    { return textCell(dateTime(t)) }
func textCell[T ~string](s T) jsontext.Value { return model.Encode(orNil(s)) }

var draftColumns = columns[*draft]{
	"id":         func(d *draft) jsontext.Value { return idCell(d.id) },
	"user_id":    func(d *draft) jsontext.Value { return textCell(userID(d.owner)) },
	"detail":     func(d *draft) jsontext.Value { return model.Encode(d.detail) },
	"created_at": func(d *draft) jsontext.Value { return timeCell(d.createdAt) },
	"updated_at": func(d *draft) jsontext.Value { return timeCell(d.updatedAt) },
}

type draftSpecRow struct {
	stagedSpec
	draftID        catalog.ID
	built          *build.Spec
	constraintsMap bool
}

func (c *call) draftSpecRow(d *draft, spec stagedSpec) draftSpecRow {
	return draftSpecRow{spec, d.id, d.built[spec.name], c.options.ConstraintsMap}
}

func (c *call) draftSpecRows() (rows []draftSpecRow) {
	for _, d := range c.ownDrafts() {
		for _, spec := range d.sortedSpecs() {
			rows = append(rows, c.draftSpecRow(d, spec))
		}
	}
	return rows
}

var draftSpecColumns = columns[draftSpecRow]{
	"draft_id":      func(r draftSpecRow) jsontext.Value { return idCell(r.draftID) },
	"catalog_name":  func(r draftSpecRow) jsontext.Value { return textCell(r.name) },
	"spec_type":     func(r draftSpecRow) jsontext.Value { return textCell(r.specType) },
	"spec":          func(r draftSpecRow) jsontext.Value { return r.model },
	"expect_pub_id": func(r draftSpecRow) jsontext.Value { return idCell(r.expectPubID) },
	"built_spec":    func(r draftSpecRow) jsontext.Value { return r.built.Built() },
	"validated":     func(r draftSpecRow) jsontext.Value { return r.built.Validated(r.constraintsMap) },
}

type draftErrorRow struct {
	draftID catalog.ID
	build.Error
}

func (c *call) draftErrorRows() (rows []draftErrorRow) {
	for _, d := range c.ownDrafts() {
		for _, e := range d.errors {
			rows = append(rows, draftErrorRow{d.id, e})
		}
	}
	return rows
}

var draftErrorColumns = columns[draftErrorRow]{
	"draft_id": func(r draftErrorRow) jsontext.Value { return idCell(r.draftID) },
	"scope":    func(r draftErrorRow) jsontext.Value { return model.Encode(r.Scope) },
	"detail":   func(r draftErrorRow) jsontext.Value { return textCell(r.Detail) },
}

func (c *call) ownJobs() []*job {
	return inOrder(c.jobs, func(j *job) bool { return j.User == c.user.name })
}

var jobColumns = columns[*job]{
	"id":         func(j *job) jsontext.Value { return idCell(j.ID) },
	"draft_id":   func(j *job) jsontext.Value { return idCell(j.draftID) },
	"pub_id":     func(j *job) jsontext.Value { return idCell(j.PubID) },
	"dry_run":    func(j *job) jsontext.Value { return model.Encode(j.Kind == DryRun) },
	"detail":     func(j *job) jsontext.Value { return textCell(j.Detail) },
	"job_status": jobStatusCell,
}

func jobStatusCell(j *job) jsontext.Value {
	status := catalog.Object{{Name: "type", Value: textCell(j.Status)}}
	if len(j.lockFailures) > 0 {
		status.Set("lockFailures", model.Encode(mapped(j.lockFailures, func(f lockFailure) map[string]string {
			return map[string]string{"catalog_name": f.name, "expected": string(f.expected), "actual": string(f.actual)}
		})))
	}
	return status.Value()
}
