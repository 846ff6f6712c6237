package sandbox

import "tidegate.dev/tidegate/internal/catalog"

type statusNode struct{ Controller *controllerNode }

type controllerNode struct {
	Activation *activationNode
	Error      *string
}

type activationNode struct {
	LastActivated idScalar
	ShardStatus   *shardStatusNode
	LastFailure   *shardFailureNode
}

type shardStatusNode struct{ Status catalog.ShardStatus }

type shardFailureNode struct {
	Message string
	Shard   shardNode
}

type shardNode struct{ Build idScalar }

func (r *specRef) Status() *statusNode {
	if !r.live.exists() {
		return nil
	}
	return &statusNode{&controllerNode{newActivationNode(r.live.task.TaskStatus), orNil(r.live.rebuildError)}}
}

func newActivationNode(task catalog.TaskStatus) *activationNode {
	if task.Activated == "" {
		return &activationNode{LastActivated: idScalar(zeroID)}
	}
	node := &activationNode{LastActivated: idScalar(task.Activated)}
	if task.Shards != "" {
		node.ShardStatus = &shardStatusNode{task.Shards}
	}
	if task.FailedBuild != "" {
		node.LastFailure = &shardFailureNode{task.Failure, shardNode{idScalar(task.FailedBuild)}}
	}
	return node
}
