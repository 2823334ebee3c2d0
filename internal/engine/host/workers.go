package host

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// taskWork is the least work, in additions, that repays handing it to another core.
	taskWork = 1 << 16
	// linger is how long a goroutine looks for work before it ends, or waits for the others before it
	// sleeps. Waking a thread takes about as long.
	linger = 50 * time.Microsecond
	// turn is how long a worker keeps its processor while other goroutines wait for one.
	turn = 500 * time.Microsecond
)

// workerPool shares the tasks of one job among the caller and some helpers. Each worker has a range of
// tasks, so that step after step it finds its data in its own cache, and then takes from the
// others' ranges. The caller never waits for a helper that has not begun.
type workerPool struct {
	workers []*worker
	do      func(w *worker, task int) error
	// failed is the lowest task that has failed, and err is its error.
	failed atomic.Int64
	err    error
	mu     sync.Mutex
	// left wakes a caller that has gone to sleep.
	left chan struct{}
	_    [cacheLine]byte
	job  atomic.Uint64
	_    [cacheLine]byte
}

// job has the job's number, the workers that it wants (0 once it is closed) and the helpers that are at work.
type job uint64

const jobField = 1 << 16

func (j job) helping() int { return int(j % jobField) }
func (j job) wants() int   { return int(j / jobField % jobField) }
func (j job) number() job  { return j / jobField / jobField }

// membership is a worker's part in its pool.
type membership struct {
	number int
	awake  atomic.Bool
	help   func()
	_      [cacheLine]byte
	// The worker's range has the tasks from next up to end.
	next atomic.Int64
	end  int
	_    [cacheLine]byte
}

// each calls do for every task from 0 to tasks, on all cores, and returns the
// error of the lowest task that fails. A single task runs on the caller's goroutine,
// so a task should hold about [taskWork] or more. To allocate nothing, pass a func
// that was made when the step was prepared.
func (r *run) each(tasks int, do func(w *worker, task int) error) error {
	return r.share(r.hire(tasks), tasks, do)
}

// hire returns how many workers share a number of tasks, and makes those that are missing.
func (r *run) hire(tasks int) int {
	count := 1
	if tasks > 1 {
		count = min(tasks, runtime.GOMAXPROCS(0), jobField-1)
	}
	for len(r.workers) < count {
		w := &worker{run: r}
		w.number, w.help = len(r.workers), w.serve
		r.workers = append(r.workers, w)
	}
	return count
}

// share runs the tasks on the first count workers. One worker takes them in order.
func (c *workerPool) share(count, tasks int, do func(w *worker, task int) error) error {
	c.do = do
	c.failed.Store(math.MaxInt64)
	for i, w := range c.workers[:count] {
		w.next.Store(int64(i * tasks / count))
		w.end = (i + 1) * tasks / count
	}
	if count == 1 {
		c.workers[0].work(1)
	} else {
		c.lead(count)
	}
	err := c.err
	c.do, c.err = nil, nil
	return err
}

func (c *workerPool) lead(count int) {
	c.job.Add(jobField*jobField + uint64(count)*jobField)
	defer func() {
		c.job.Add(-uint64(count) * jobField)
		for !spinUntil(func() bool { return job(c.job.Load()).helping() == 0 }) {
			<-c.left
		}
	}()
	for _, w := range c.workers[1:count] {
		if !w.awake.Load() && !w.awake.Swap(true) {
			go w.help()
		}
	}
	c.workers[0].work(count)
}

// spinUntil reports whether a condition came to hold within [linger].
func spinUntil(holds func() bool) bool {
	// Reading the clock slows the loop, which spares a thread on the same core. In a bubble of
	// testing/synctest the clock stands still, so the looks are counted too.
	const mostLooks = 1 << 13
	for start, looks := time.Now(), 0; !holds(); looks++ {
		if looks == mostLooks || time.Since(start) > linger {
			return false
		}
	}
	return true
}

// serve is a helper's goroutine. It joins each job that wants it, until none comes.
func (w *worker) serve() {
	c := &w.run.workerPool
	var now, done job
	wanted := func() bool {
		now = job(c.job.Load())
		return now.wants() > w.number && now.number()+1 != done
	}
	for {
		if !spinUntil(wanted) {
			// A job may have begun, and found this helper awake, since it last looked.
			if w.awake.Store(false); !wanted() || w.awake.Swap(true) {
				return
			}
		}
		if c.job.CompareAndSwap(uint64(now), uint64(now+1)) {
			done = now.number() + 1
			w.join(now.wants())
		}
	}
}

func (w *worker) join(count int) {
	c := &w.run.workerPool
	defer func() {
		if now := job(c.job.Add(math.MaxUint64)); now.helping() == 0 && now.wants() == 0 {
			select {
			case c.left <- struct{}{}:
			default:
			}
		}
	}()
	w.work(count)
}

// work runs tasks until none is left in the ranges of the first count workers.
func (w *worker) work(count int) {
	r := w.run
	var since time.Time
	for i := range count {
		owner := r.workers[(w.number+i)%count]
		for owner.next.Load() < int64(owner.end) {
			task := int(owner.next.Add(1)) - 1
			if task >= owner.end {
				break
			}
			if err := w.attempt(task); err != nil {
				r.fail(task, err)
				break
			}
			switch {
			case task%8 != 7 && count == 1:
			case since.IsZero():
				since = time.Now()
			case time.Since(since) > turn:
				runtime.Gosched()
				since = time.Now()
			}
		}
	}
}

func (w *worker) attempt(task int) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = w.panicked(cause)
		}
	}()
	w.task = task
	if err := w.interrupted(); err != nil {
		return err
	}
	return w.run.do(w, task)
}

func (c *workerPool) fail(task int, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if int64(task) < c.failed.Load() {
		c.failed.Store(int64(task))
		c.err = err
	}
}
