package camera

import (
	"sync"
	"time"
)

const (
	meterStep = 250 * time.Millisecond
	// meterSteps span several GOPs, whose keyframes hold much of the bits.
	meterSteps = 16
)

// meter measures a bit rate over the last few seconds. The zero value is ready.
type meter struct {
	mu    sync.Mutex
	total uint64
	// steps are those of the window in which something was counted, oldest first.
	steps []meterCount
}

type meterCount struct {
	began time.Time
	bytes int
}

func (m *meter) add(bytes int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.forget(); len(m.steps) == 0 || time.Since(m.steps[len(m.steps)-1].began) >= meterStep {
		m.steps = append(m.steps, meterCount{began: time.Now()})
	}
	m.steps[len(m.steps)-1].bytes += bytes
	m.total += uint64(bytes)
}

func (m *meter) forget() {
	for len(m.steps) > 0 && time.Since(m.steps[0].began) > meterSteps*meterStep {
		m.steps = m.steps[1:]
	}
}

// bitRate is known a second after counting starts, and does not wait for the window to fill.
func (m *meter) bitRate() float64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.forget(); len(m.steps) == 0 {
		return 0
	}
	bytes := 0
	for _, step := range m.steps {
		bytes += step.bytes
	}
	return 8 * float64(bytes) / max(time.Since(m.steps[0].began).Seconds(), 1)
}

func (m *meter) bytes() uint64 {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.total
}
