package camera

import (
	"fmt"
	"math"
	"sync"

	"github.com/mobilestorm/mobilestorm/web/api"
)

// maxViewers is for all the cameras of an appliance together.
const maxViewers = 1000

// ErrFull is the refusal of one viewer more.
var ErrFull = fmt.Errorf("this appliance has its limit of %d viewers; try again when some have left", maxViewers)

// Budget is the share of the network that all viewers of an appliance may take together.
type Budget struct {
	limit    float64
	outgoing meter

	mu    sync.Mutex
	seats map[*seat]struct{}
	// entered counts those who are still waiting for video too.
	entered int
}

// NewBudget returns a budget of so many bits a second.
func NewBudget(bitRate int) *Budget {
	return &Budget{limit: float64(bitRate), seats: map[*seat]struct{}{}}
}

// Describe fills in what is sent, and what may be.
func (b *Budget) Describe(status *api.Status) {
	status.OutgoingMbps, status.BudgetMbps = megabits(b.outgoing.bitRate()), b.limit/1e6
}

func (b *Budget) full() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.entered >= maxViewers
}

func megabits(bits float64) float64 { return math.Round(bits/1e4) / 100 }

// audience is one camera's viewers.
type audience struct {
	budget             *Budget
	incoming, outgoing meter
	// The counts are guarded by the budget's lock.
	viewers, lowViewers int
}

func (a *audience) describe(camera *api.Camera) {
	camera.InputMbps, camera.OutgoingMbps = megabits(a.incoming.bitRate()), megabits(a.outgoing.bitRate())
	camera.BytesSent = a.outgoing.bytes()
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	camera.Viewers, camera.LowRateViewers = a.viewers, a.lowViewers
}

// seat is one viewer's part in the budget.
type seat struct {
	*audience
	low bool
}

func (a *audience) enter() *seat {
	a.budget.mu.Lock()
	defer a.budget.mu.Unlock()
	a.viewers++
	a.budget.entered++
	return &seat{audience: a}
}

// claim is called once, when there is video to show, and reports whether the viewer gets the low rate.
// It counts what the others will take as well as what they do, since a hall may scan one QR code all at once.
func (s *seat) claim(mayLower bool) (low bool) {
	b := s.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	var promised float64
	for other := range b.seats {
		promised += other.bitRate()
	}
	wanted := s.bitRate()
	if s.low = mayLower && wanted > lowBitRate && max(promised, b.outgoing.bitRate())+wanted > b.limit; s.low {
		s.lowViewers++
	}
	b.seats[s] = struct{}{}
	return s.low
}

func (s *seat) bitRate() float64 {
	if s.low {
		return lowBitRate
	}
	return s.incoming.bitRate()
}

func (s *seat) sent(bytes int) {
	s.outgoing.add(bytes)
	s.budget.outgoing.add(bytes)
}

func (s *seat) leave() {
	s.budget.mu.Lock()
	defer s.budget.mu.Unlock()
	delete(s.budget.seats, s)
	s.budget.entered--
	if s.viewers--; s.low {
		s.lowViewers--
	}
}
