package term

import (
	"fmt"
	"io"
	"time"
)

// Meter is a line of progress on a terminal. Anywhere else it writes nothing.
type Meter struct {
	w       io.Writer
	columns int
	shown   time.Time
}

// NewMeter returns a meter that stays blank until the work has taken a moment.
func NewMeter(w io.Writer) *Meter { return &Meter{w: w, columns: Columns(w), shown: time.Now()} }

// Show replaces the line, at most four times a second.
func (m *Meter) Show(format string, args ...any) {
	if m.columns == 0 || time.Since(m.shown) < time.Second/4 {
		return
	}
	m.shown = time.Now()
	fmt.Fprintf(m.w, "\r%-*.*s", m.columns-1, m.columns-1, Safe(fmt.Sprintf(format, args...)))
}

// Wipe clears the line.
func (m *Meter) Wipe() {
	if m.columns > 0 {
		fmt.Fprintf(m.w, "\r%*s\r", m.columns-1, "")
	}
}
