package rtsp

import (
	"fmt"
	"net"

	"github.com/bluenviron/gortsplib/v5"

	"github.com/mobilestorm/mobilestorm/codec"
)

// Gate decides whether a publisher may push to a camera; an error refuses it. When the publisher starts,
// attach is called with its stream and must not block. The stream is to be run once, and holds
// the video until then. Cancelling its context drops the publisher.
type Gate func(camera, key string) (attach func(codec.Stream), err error)

// Server takes video that is pushed to it and plays video to readers, over TCP or UDP.
type Server struct {
	server  *gortsplib.Server
	handler *handler
}

// Listen starts a server on a TCP address, and on a free pair of UDP ports of the same host.
func Listen(address string, gate Gate) (*Server, error) {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("listen for RTSP: %w", err)
	}
	media, control, err := listenPair(listener.Addr().(*net.TCPAddr).IP)
	if err != nil {
		_ = listener.Close()
		return nil, err
	}
	handler := newHandler(gate)
	server := &gortsplib.Server{
		Handler:        handler,
		WriteQueueSize: writeQueue,
		RTSPAddress:    address,
		UDPRTPAddress:  media.LocalAddr().String(),
		UDPRTCPAddress: control.LocalAddr().String(),
		Listen:         func(string, string) (net.Listener, error) { return listener, nil },
		ListenPacket: func(_, address string) (net.PacketConn, error) {
			if address == control.LocalAddr().String() {
				return control, nil
			}
			return newTap(media, handler.route), nil
		},
	}
	handler.server = server
	if err := server.Start(); err != nil {
		_, _, _ = listener.Close(), media.Close(), control.Close()
		return nil, fmt.Errorf("start the RTSP server: %w", err)
	}
	return &Server{server: server, handler: handler}, nil
}

// AdmitReaders lets in the readers that gate accepts. Until it is called, all are refused.
func (s *Server) AdmitReaders(gate ReadGate) { s.handler.readGate.Store(&gate) }

// Port is the TCP port.
func (s *Server) Port() int { return s.server.NetListener().Addr().(*net.TCPAddr).Port }

// Close drops every publisher and reader, and waits until the ports are free.
func (s *Server) Close() {
	s.handler.close()
	s.server.Close()
	s.handler.running.Wait()
}
