// Similar is an HTTP service that finds the ten rows of a matrix that are nearest to a
// vector, by cosine. It shows many goroutines on one device, and deadlines.
//
//	go run ./examples/similar -matrix vectors.npy
//	curl -d '[1, 0, 2, 0]' localhost:8080/similar
//
// Without a matrix it makes a random one, with four columns.
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"log"
	"net/http"
	"slices"
	"time"

	"github.com/clove/clove/nd"
	"github.com/clove/clove/npy"
	"github.com/clove/clove/random"
)

func main() {
	address := flag.String("listen", "localhost:8080", "the address to serve")
	path := flag.String("matrix", "", "a .npy file with a vector in each row")
	deadline := flag.Duration("deadline", time.Second, "the most time for one request")
	flag.Parse()
	dev, err := nd.Open("")
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	var matrix nd.Value = random.Normal(random.New(1), nd.Float32, 0, 1, 1_000_000, 4)
	if *path != "" {
		if matrix, err = npy.Load(ctx, dev, *path); err != nil {
			log.Fatal(err)
		}
	}
	s, err := newService(ctx, dev, matrix, *deadline)
	if err != nil {
		log.Fatal(err)
	}
	http.Handle("POST /similar", s)
	log.Printf("serving %v vectors at %s, on %s", s.rows.Shape(), *address, dev)
	log.Fatal((&http.Server{Addr: *address, ReadTimeout: 10 * time.Second}).ListenAndServe())
}

type service struct {
	rows     *nd.Array // each of length 1, or 0
	deadline time.Duration
}

type answer struct {
	Rows    []int     `json:"rows"`
	Cosines []float32 `json:"cosines"`
}

func newService(ctx context.Context, dev *nd.Device, matrix nd.Value, deadline time.Duration) (*service, error) {
	if len(matrix.Shape()) != 2 {
		return nil, fmt.Errorf("the matrix has shape %v, not two axes", matrix.Shape())
	}
	rows, err := nd.Eval(ctx, dev, unit(matrix.Expr().AsType(nd.Float32)))
	if err != nil {
		return nil, err
	}
	// The first search builds the kernels, which no request should wait for.
	s := &service{rows, deadline}
	_, err = s.search(ctx, slices.Repeat([]float32{1}, rows.Shape()[1]))
	return s, err
}

// unit first divides by the largest element, or the squares of very large or small ones would
// leave float32's range.
func unit(x nd.Expr) nd.Expr {
	x = nd.Div(x, nd.Max(nd.Abs(x), nd.Axis(-1), nd.KeepDims))
	return nd.NaNToNum(nd.Div(x, nd.Norm(x, nd.Axis(-1), nd.KeepDims)))
}

func (s *service) search(ctx context.Context, vector []float32) (a answer, err error) {
	dev := s.rows.Device()
	query, err := nd.Empty(dev, nd.Float32, len(vector))
	if err != nil {
		return a, err
	}
	defer query.Close()
	if err := nd.Write(ctx, query, vector); err != nil {
		return a, err
	}
	cosines, rows := nd.TopK(nd.MatMul(s.rows, unit(query.Expr())), min(10, s.rows.Shape()[0]))
	best, err := nd.EvalAll(ctx, dev, cosines, rows)
	if err != nil {
		return a, err
	}
	defer best[0].Close()
	defer best[1].Close()
	if a.Cosines, err = nd.Get[float32](ctx, dev, best[0]); err == nil {
		a.Rows, err = nd.Get[int](ctx, dev, best[1])
	}
	return a, err
}

func (s *service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var vector []float32
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<20)).Decode(&vector)
	if columns := s.rows.Shape()[1]; err != nil || len(vector) != columns {
		http.Error(w, errors.Join(fmt.Errorf("send a JSON list of %d numbers", columns), err).Error(), http.StatusBadRequest)
		return
	}
	ctx, cancel := context.WithTimeout(r.Context(), s.deadline)
	defer cancel()
	switch a, err := s.search(ctx, vector); {
	case errors.Is(err, context.DeadlineExceeded):
		http.Error(w, "no answer within "+s.deadline.String(), http.StatusServiceUnavailable)
	case err != nil:
		http.Error(w, err.Error(), http.StatusInternalServerError)
	default:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(a) // an error means that the client has gone
	}
}
