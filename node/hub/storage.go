package hub

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/mobilestorm/mobilestorm/node"
)

var errNoLink = errors.New("its node is not connected")

// AskStorage sends a request to a node's [node.Config.ServeStorage], and waits for the answer.
func (h *Hub) AskStorage(ctx context.Context, id string, request []byte) ([]byte, error) {
	answer := make(chan []byte, 1)
	h.mu.Lock()
	s := h.sessions[id]
	if s == nil {
		h.mu.Unlock()
		return nil, errNoLink
	}
	s.lastAsked++
	number := s.lastAsked
	s.asked[number] = answer
	h.mu.Unlock()
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(s.asked, number)
	}()

	if err := s.conn.Channel(node.StorageChannel).Send(binary.BigEndian.AppendUint64(nil, number), request); err != nil {
		return nil, err
	}
	select {
	case message := <-answer:
		return message, nil
	case <-s.ended:
		return nil, errNoLink
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// answered drops an answer that nobody waits for any more.
func (s *session) answered(message []byte) error {
	if len(message) < node.StorageHead {
		return errors.New("its storage sent an answer with no number")
	}
	s.hub.mu.Lock()
	defer s.hub.mu.Unlock()
	select {
	case s.asked[binary.BigEndian.Uint64(message)] <- message[node.StorageHead:]:
	default:
	}
	return nil
}
