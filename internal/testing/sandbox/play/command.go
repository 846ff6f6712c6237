// Package play lets a person at a terminal play the other parts in a running sandbox: the source, inference and
// a colleague at the dashboard. Command sends its arguments to Handler, which does the work.
package play

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
)

// Name is that of the command.
const Name = "sandbox"

const path = "/sandbox/play"

type request struct {
	Arguments []string `json:"arguments"`
	Input     []byte   `json:"input"`
}

// Main runs a command line against the sandbox that the environment names, and returns the exit code.
func Main(arguments []string) int {
	if len(arguments) == 0 || arguments[0] == "help" || arguments[0] == "--help" || arguments[0] == "-h" {
		fmt.Print(Usage())
		return 0
	}
	output, err := Command(os.Getenv("TIDEGATE_ESTUARY_URL"), os.Getenv("FLOW_AUTH_TOKEN"), arguments, os.Stdin)
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", Name, err)
		return 1
	}
	fmt.Print(output)
	return 0
}

// Command runs a command line in the sandbox at a URL, and returns what it prints.
func Command(url, token string, arguments []string, stdin io.Reader) (string, error) {
	v, err := verbOf(arguments)
	if err != nil {
		return "", err
	}
	if url == "" || token == "" {
		return "", errors.New("set TIDEGATE_ESTUARY_URL and FLOW_AUTH_TOKEN to what the sandbox printed")
	}
	sent := request{Arguments: arguments}
	switch file := arguments[len(arguments)-1]; {
	case !v.readsFile:
	case file == "-":
		sent.Input, err = io.ReadAll(stdin)
	default:
		sent.Input, err = os.ReadFile(file)
	}
	if err != nil {
		return "", err
	}
	return send(url, token, sent)
}

func send(url, token string, sent request) (string, error) {
	body, err := json.Marshal(sent)
	if err != nil {
		return "", err
	}
	call, err := http.NewRequest(http.MethodPost, strings.TrimSuffix(url, "/")+path, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	call.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(call)
	if err != nil {
		return "", fmt.Errorf("is the sandbox still running? %w", err)
	}
	defer response.Body.Close()
	output, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		return "", errors.New(strings.TrimSpace(string(output)))
	}
	return string(output), err
}
