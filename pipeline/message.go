package pipeline

import (
	"encoding/binary"
	"errors"
	"time"
)

// A message is its kind, its job's id and a body. Tuples and acks are many, so their bodies are packed
// by hand; the others are JSON.
const (
	kindTuple byte = iota
	kindAck
	kindFail
	kindAssign
	kindStop
	kindProbe
	kindReport
	kindJoin
	kindWantCode
	kindCode
	kindLoaded
)

const (
	messageHeadSize = 1 + 8
	tupleHeadSize   = 3*8 + 4 + 2*2 + 3 + 8 + 4
	ackSize         = 5 * 8
)

var errMalformed = errors.New("malformed message")

var order = binary.LittleEndian

type assignMessage struct {
	Home       string     `json:"home"`
	Topology   Topology   `json:"topology"`
	Assignment Assignment `json:"assignment"`
}

type failMessage struct {
	Anchor uint64 `json:"anchor"`
	// Error is nil for a tuple that was dropped or refused.
	Error   *TaskError `json:"error,omitempty"`
	Refused bool       `json:"refused,omitempty"`
}

// reportMessage answers a probe, whose body is the home's clock.
type reportMessage struct {
	Probe   time.Duration          `json:"probe"`
	Stalled bool                   `json:"stalled,omitempty"`
	Tasks   map[uint64][]TaskStats `json:"tasks,omitempty"`
}

func appendHead(buffer []byte, kind byte, job uint64) []byte {
	return order.AppendUint64(append(buffer, kind), job)
}

// appendTuple writes all of a tuple but its payload, which follows it.
func appendTuple(buffer []byte, d delivery) []byte {
	buffer = order.AppendUint64(buffer, d.anchor)
	buffer = order.AppendUint64(buffer, d.id)
	buffer = order.AppendUint64(buffer, d.group)
	buffer = order.AppendUint32(buffer, uint32(d.size))
	buffer = order.AppendUint16(buffer, uint16(d.edge.index))
	buffer = order.AppendUint16(buffer, uint16(d.slot.Executor))
	opens := byte(0)
	if d.opens {
		opens = 1
	}
	buffer = append(buffer, byte(d.mark), opens, byte(len(d.slot.Worker)))
	// Clocks differ, so a deadline travels as the time that is left. The odd bit tells that from none.
	var left time.Duration
	if d.due != 0 {
		left = (d.due - clock()) | 1
	}
	buffer = order.AppendUint32(order.AppendUint64(buffer, uint64(left)), uint32(len(d.key)))
	return append(append(buffer, d.slot.Worker...), d.key...)
}

func parseTuple(job *Job, body []byte) (delivery, error) {
	if len(body) < tupleHeadSize {
		return delivery{}, errMalformed
	}
	d := delivery{
		job: job, anchor: order.Uint64(body), id: order.Uint64(body[8:]), group: order.Uint64(body[16:]),
		size: int(order.Uint32(body[24:])), mark: Mark(body[32]), opens: body[33] != 0,
	}
	edge, keyAt := int(order.Uint16(body[28:])), tupleHeadSize+int(body[34])
	payloadAt := keyAt + int(order.Uint32(body[43:]))
	if edge >= len(job.edges) || payloadAt > len(body) || d.mark > Abort || d.mark != Data && d.group == 0 {
		return delivery{}, errMalformed
	}
	if left := time.Duration(order.Uint64(body[35:])); left != 0 {
		d.due = clock() + left
	}
	d.edge = job.edges[edge]
	d.slot = Slot{job.worker.name, tupleExecutor(body)}
	if worker := body[tupleHeadSize:keyAt]; string(worker) != d.slot.Worker {
		d.slot.Worker = string(worker)
	}
	if d.mark == Data {
		d.key, d.payload = string(body[keyAt:payloadAt]), body[payloadAt:]
	}
	return d, nil
}

func appendAck(buffer []byte, anchor uint64, change progress) []byte {
	for _, field := range [...]uint64{anchor, change.xor, uint64(change.tuples), uint64(change.bytes), uint64(change.busy)} {
		buffer = order.AppendUint64(buffer, field)
	}
	return buffer
}

func parseAck(body []byte) (anchor uint64, change progress, err error) {
	if len(body) != ackSize {
		return 0, progress{}, errMalformed
	}
	return order.Uint64(body), progress{
		xor: order.Uint64(body[8:]), tuples: int(order.Uint64(body[16:])),
		bytes: int(order.Uint64(body[24:])), busy: time.Duration(order.Uint64(body[32:])),
	}, nil
}
