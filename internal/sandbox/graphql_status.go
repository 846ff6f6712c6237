package sandbox

import (
	"crypto/md5"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog"
)

type statusNode struct {
	Type, Summary string
	Controller    *controllerNode
	Connector     *shardEvent
}

type controllerNode struct {
	NextRun        *text
	Error          *string
	Failures       int32
	Activation     *activationNode
	Publications   *publicationsNode
	SourceCapture  *sourceCaptureNode
	InferredSchema *inferredNode
	UpdatedAt      text
}

type activationNode struct {
	LastActivated              idScalar
	ShardStatus                *shardStatusNode
	LastActivatedAt, NextRetry *text
	LastFailure                *shardEvent
	RecentFailureCount         int32
}

type shardStatusNode struct {
	Count           int32
	FirstTs, LastTs text
	Status          catalog.ShardStatus
}

type shardEvent struct {
	Shard   shardNode
	Ts      text
	Message string
	Fields  jsonScalar
}

type shardNode struct {
	Name, KeyBegin, RClockBegin string
	Build                       idScalar
}

type publicationsNode struct {
	NextAfter        *text
	MaxObservedPubID idScalar
	History          []publicationInfo
}

type publicationInfo struct {
	ID                 idScalar
	Created, Completed *text
	Detail             *string
	Result             *jobStatusNode
	Errors             []errorNode
	IsTouch            bool
	Count              int32
}

type sourceCaptureNode struct {
	UpToDate    bool
	AddBindings []text
}

type inferredNode struct {
	SchemaLastUpdated, NextUpdateAfter *text
	SchemaMd5, NextMd5                 *string
}

func (r *specRef) Status() *statusNode {
	l := &r.live
	if !l.exists() {
		return nil
	}
	status := &statusNode{Type: "OK", Summary: "Ok", Controller: newControllerNode(l)}
	switch {
	case status.Controller.Error != nil:
		status.Type, status.Summary = "ERROR", *status.Controller.Error
	case l.Disabled:
		status.Type, status.Summary = "TASK_DISABLED", "Task shards are disabled"
	case l.task.Shards == catalog.ShardsFailed:
		status.Type, status.Summary = "ERROR", "Task shard failed"
	case l.task.Activated != l.buildID || l.task.Shards == catalog.ShardsPending:
		status.Type, status.Summary = "WARNING", "Waiting for the task to start its newest build"
	}
	return status
}

func newControllerNode(l *liveSpec) *controllerNode {
	node := &controllerNode{
		Activation:   newActivationNode(l),
		Publications: &publicationsNode{MaxObservedPubID: idScalar(l.pubID)},
		UpdatedAt:    dateTime(l.updatedAt),
	}
	for _, f := range l.failed {
		node.Failures++
		node.Error = orNil(f.err().Error())
		node.Publications.History = append([]publicationInfo{{
			ID: idScalar(f.id), Created: orNil(dateTime(f.at)), Completed: orNil(dateTime(f.at)), Detail: &f.detail,
			Result: newJobStatusNode(f.status, f.lockFailures), Errors: mapped(f.errors, newErrorNode), IsTouch: true, Count: 1,
		}}, node.Publications.History...)
	}
	if l.inferred != nil {
		node.InferredSchema = &inferredNode{SchemaMd5: orNil(checksum(l.Inferred))}
		if string(l.inferred) != string(l.Inferred) {
			node.InferredSchema.NextMd5 = orNil(checksum(l.inferred))
		}
	}
	return node
}

func checksum(schema jsontext.Value) string {
	if schema == nil {
		return ""
	}
	return fmt.Sprintf("%x", md5.Sum(schema))
}

func newActivationNode(l *liveSpec) *activationNode {
	t := &l.task
	if t.Activated == "" {
		return &activationNode{LastActivated: idScalar(zeroID)}
	}
	at := dateTime(t.activatedAt)
	node := &activationNode{LastActivated: idScalar(t.Activated), LastActivatedAt: &at, RecentFailureCount: t.failures}
	if t.Shards != "" {
		node.ShardStatus = &shardStatusNode{Count: 1, FirstTs: at, LastTs: at, Status: t.Shards}
	}
	if t.FailedBuild != "" {
		node.LastFailure = &shardEvent{
			Shard: shardNode{l.name, "00000000", "00000000", idScalar(t.FailedBuild)},
			Ts:    dateTime(t.failedAt), Message: t.Failure, Fields: jsonScalar{value: jsontext.Value("{}")},
		}
	}
	return node
}
