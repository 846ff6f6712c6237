package term

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// Progress says that something slow has begun. A terminal shows the time that it has taken, until done wipes the line.
func Progress(w io.Writer, text string) (done func()) {
	text, columns := Safe(text), Columns(w)
	const clock = len("... 1000s")
	if Width(text)+clock >= columns {
		fmt.Fprintln(w, text+"...")
		return func() {}
	}
	stop, start := make(chan struct{}), time.Now()
	var ticking sync.WaitGroup
	ticking.Go(func() {
		for {
			fmt.Fprintf(w, "\r%s... %.0fs", text, time.Since(start).Seconds())
			select {
			case <-time.After(time.Second):
			case <-stop:
				fmt.Fprintf(w, "\r%*s\r", Width(text)+clock, "")
				return
			}
		}
	})
	return func() {
		close(stop)
		ticking.Wait()
	}
}
