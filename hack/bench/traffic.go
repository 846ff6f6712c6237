package main

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
)

// traffic serves a handler, and keeps a log of its requests.
type traffic struct {
	handler http.Handler

	mu  sync.Mutex
	log []exchange
}

// exchange is one request. bodies names the specs whose models it asked for, and bytes is the size of its answer.
type exchange struct {
	at     time.Time
	bodies []string
	bytes  int
}

func (t *traffic) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	arrived := exchange{at: time.Now()}
	body, _ := io.ReadAll(request.Body)
	request.Body = io.NopCloser(bytes.NewReader(body))
	var call struct {
		Operation string `json:"operationName"`
		Variables struct {
			Names []string `json:"names"`
		} `json:"variables"`
	}
	if json.Unmarshal(body, &call) == nil && call.Operation == "Specs" {
		arrived.bodies = call.Variables.Names
	}
	answer := &countingWriter{ResponseWriter: w}
	t.handler.ServeHTTP(answer, request)
	arrived.bytes = answer.bytes
	t.mu.Lock()
	defer t.mu.Unlock()
	t.log = append(t.log, arrived)
}

// exchanges lists the requests that have been answered, in that order.
func (t *traffic) exchanges() []exchange {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clip(t.log)
}

// arrivals says, in order, when each request came.
func (t *traffic) arrivals() (times []time.Time) {
	for _, e := range t.exchanges() {
		times = append(times, e.at)
	}
	slices.SortFunc(times, time.Time.Compare)
	return times
}

type countingWriter struct {
	http.ResponseWriter
	bytes int
}

func (w *countingWriter) Write(data []byte) (int, error) {
	w.bytes += len(data)
	return w.ResponseWriter.Write(data)
}
