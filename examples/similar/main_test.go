package main

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/clove/clove/internal/testing/ndtest"
)

// serve has 100 vectors of different lengths, with row i at i/50 radians.
func serve(t *testing.T, deadline time.Duration) (ask func(body string) *httptest.ResponseRecorder) {
	t.Helper()
	var vectors []float32
	for i := range 100 {
		sin, cos := math.Sincos(float64(i) / 50)
		vectors = append(vectors, float32(cos)*float32(1+i%7), float32(sin)*float32(1+i%7))
	}
	dev := ndtest.Device(t)
	s, err := newService(t.Context(), dev, ndtest.From(t, dev, vectors, 100, 2), deadline)
	if err != nil {
		t.Fatal(err)
	}
	return func(body string) *httptest.ResponseRecorder {
		response := httptest.NewRecorder()
		s.ServeHTTP(response, httptest.NewRequest(http.MethodPost, "/similar", strings.NewReader(body)))
		return response
	}
}

func TestSimultaneousRequestsGetTheRowsAtTheNearestAngles(t *testing.T) {
	ask := serve(t, time.Minute)
	var group sync.WaitGroup
	for row := 10; row < 90; row += 5 {
		group.Go(func() {
			sin, cos := math.Sincos((float64(row) + 0.25) / 50)
			length := []float64{3, 1e-30, 1e30}[row%3]
			response := ask(fmt.Sprintf("[%v, %v]", length*cos, length*sin))
			var got answer
			if err := json.Unmarshal(response.Body.Bytes(), &got); err != nil || len(got.Rows) != 10 {
				t.Errorf("the answer is %s", response.Body)
				return
			}
			for i, away := range []int{0, 1, -1, 2, -2, 3, -3, 4, -4, 5} {
				want := math.Cos((float64(away) - 0.25) / 50)
				if got.Rows[i] != row+away || math.Abs(float64(got.Cosines[i])-want) > 1e-6 {
					t.Errorf("near row %d: %+v", row, got)
					return
				}
			}
		})
	}
	group.Wait()
}

func TestBadAndLateRequestsAreRefused(t *testing.T) {
	ask := serve(t, 0)
	for body, status := range map[string]int{"[1]": 400, "[1, 2": 400, `["a", "b"]`: 400, "[1, 2]": 503} {
		if response := ask(body); response.Code != status {
			t.Errorf("%s: got %d %s, want %d", body, response.Code, response.Body, status)
		}
	}
}
