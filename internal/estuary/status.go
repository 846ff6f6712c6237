package estuary

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"tidegate.dev/tidegate/internal/catalog"
)

// statusRunning is what a materialization's connector logs once it has applied a build and opened its session.
const statusRunning = "Running"

type specStatus struct {
	Connector struct {
		Message string   `json:"message"`
		Shard   shardRef `json:"shard"`
	} `json:"connector"`
	Controller struct {
		Activation struct {
			LastActivated catalog.ID `json:"lastActivated"`
			ShardStatus   struct {
				Status catalog.ShardStatus `json:"status"`
			} `json:"shardStatus"`
			RecentFailures int          `json:"recentFailureCount"`
			LastFailure    shardFailure `json:"lastFailure"`
		} `json:"activation"`
	} `json:"controller"`
}

type shardRef struct {
	Build catalog.ID `json:"build"`
}

type shardFailure struct {
	Message string `json:"message"`
	Fields  struct {
		Error jsontext.Value `json:"error"`
	} `json:"fields"`
	Shard shardRef `json:"shard"`
}

// cause prefers the field to the message, which is only "shard failed" where there is such a field.
func (f shardFailure) cause() string {
	var cause string
	if json.Unmarshal(f.Fields.Error, &cause) != nil || cause == "" {
		return f.Message
	}
	return cause
}

// task returns a status whose Failure has not been scrubbed.
func (s specStatus) task(kind catalog.Type) catalog.TaskStatus {
	activation, reported := s.Controller.Activation, s.Connector.Shard.Build
	return catalog.TaskStatus{
		Activated: activation.LastActivated,
		Shards:    activation.ShardStatus.Status,
		Reported:  reported,
		// A writer has no tables to change first, so any status shows that it runs the build.
		Started:        reported != "" && (kind != catalog.TypeMaterialization || s.Connector.Message == statusRunning),
		FailedBuild:    activation.LastFailure.Shard.Build,
		Failure:        activation.LastFailure.cause(),
		RecentFailures: activation.RecentFailures,
	}
}
