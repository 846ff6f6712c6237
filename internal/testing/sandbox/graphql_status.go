package sandbox

import (
	"time"

	"tidegate.dev/tidegate/internal/catalog"
	"tidegate.dev/tidegate/internal/testing/sandbox/model"
)

// retryBackoff is how long after its last failure a task that is down is said to be restarted.
const retryBackoff = 15 * time.Minute

type statusNode struct {
	Controller *controllerNode
	Connector  *connectorNode
}

type controllerNode struct {
	Activation *activationNode
	Error      *string
}

type activationNode struct {
	LastActivated      idScalar
	ShardStatus        *shardStatusNode
	LastFailure        *shardFailureNode
	RecentFailureCount int32
	NextRetry          *text
}

type shardStatusNode struct{ Status catalog.ShardStatus }

type shardFailureNode struct {
	Message string
	Fields  jsonScalar
	TS      text
	Shard   shardNode
}

type connectorNode struct {
	Message string
	TS      text
	Shard   shardNode
}

type shardNode struct{ Build idScalar }

func (r *specRef) Status() *statusNode {
	if !r.live.exists() {
		return nil
	}
	controller := &controllerNode{newActivationNode(&r.live.task), orNil(r.live.rebuildError)}
	return &statusNode{controller, newConnectorNode(&r.live)}
}

func newActivationNode(t *task) *activationNode {
	if t.activated == "" {
		return &activationNode{LastActivated: idScalar(zeroID)}
	}
	node := &activationNode{LastActivated: idScalar(t.activated), RecentFailureCount: int32(t.recentFailures)}
	if t.shards != "" {
		node.ShardStatus = &shardStatusNode{t.shards}
	}
	if f := t.lastFailure; f != nil {
		fields := jsonScalar{value: model.Encode(map[string]string{"error": f.cause})}
		node.LastFailure = &shardFailureNode{"shard failed", fields, dateTime(f.at), shardNode{idScalar(f.build)}}
	}
	if t.shards == catalog.ShardsFailed {
		node.NextRetry = new(dateTime(t.lastFailure.at.Add(retryBackoff)))
	}
	return node
}

// newConnectorNode gives only materializations the message "Running". No other connector is known to use it.
func newConnectorNode(live *liveSpec) *connectorNode {
	t := &live.task
	if t.reported == "" {
		return nil
	}
	message := "Reading documents"
	if live.Type == catalog.TypeMaterialization {
		message = "Running"
	}
	return &connectorNode{message, dateTime(t.reportedAt), shardNode{idScalar(t.reported)}}
}
