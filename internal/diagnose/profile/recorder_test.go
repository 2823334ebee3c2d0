package profile

import (
	"context"
	"strconv"
	"testing"
	"time"
)

// fakeEvent counts itself in open until it is taken.
type fakeEvent struct {
	times Times
	ended bool
	open  *int
}

func (e *fakeEvent) Ended() bool { return e.ended }

func (e *fakeEvent) Wait(context.Context) { e.ended = true }

func (e *fakeEvent) Take() (Times, bool) {
	*e.open--
	return e.times, e.ended
}

func TestALongProfileIsBoundedAndItsTotalsAreWhole(t *testing.T) {
	const commands = MaxSpans + 5000
	r, open, most := NewRecorder(0), 0, 0
	for i := range commands {
		open++
		r.Queued(0, Work{Name: "k", Size: strconv.Itoa(i), Bytes: 8}, &fakeEvent{Times{Ended: 3}, true, &open})
		most = max(most, open)
	}
	record := r.Stop(t.Context())
	var all Total
	for _, total := range record.Totals {
		all.Calls, all.Bytes, all.Time = all.Calls+total.Calls, all.Bytes+total.Bytes, all.Time+total.Time
	}
	if all.Calls != commands || all.Bytes != 8*commands || all.Time != 3*commands {
		t.Errorf("the totals come to %+v", all)
	}
	if len(record.Spans) != MaxSpans || record.Dropped != 5000 || len(record.Totals) != MaxKernels+1 || most > 100 || open != 0 {
		t.Errorf("%d spans, %d dropped, %d totals, %d events at once, %d left", len(record.Spans), record.Dropped, len(record.Totals), most, open)
	}
}

func TestAStalledQueueHoldsABoundedNumberOfEvents(t *testing.T) {
	r, open := NewRecorder(0), 0
	for range maxPending + 10 {
		open++
		r.Queued(0, Work{}, &fakeEvent{open: &open})
	}
	held := open
	record := r.Stop(t.Context())
	open++
	r.Queued(0, Work{}, &fakeEvent{open: &open})
	if held != maxPending || open != 0 || record.Untimed != 10 || record.Totals[0].Calls != maxPending+10 {
		t.Errorf("%d held, %d left, %d untimed, totals %+v", held, open, record.Untimed, record.Totals)
	}
}

func TestDeviceTimesMoveToTheProfilesClock(t *testing.T) {
	const ahead = time.Hour
	r, open := NewRecorder(0), 0
	// The driver took 40 to queue the first command, and no time for the second.
	r.Queued(100, Work{}, &fakeEvent{times: Times{ahead + 140, ahead + 150, ahead + 400}, open: &open})
	r.Queued(200, Work{}, &fakeEvent{times: Times{ahead + 200, ahead + 400, ahead + 450}, open: &open})
	if s := r.Stop(t.Context()).Spans; s[0].Start != 150 || s[0].Time != 250 || s[1].Start != 400 || s[1].Time != 50 {
		t.Errorf("got %+v", s)
	}
}
