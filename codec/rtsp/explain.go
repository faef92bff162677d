package rtsp

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"syscall"

	"github.com/bluenviron/gortsplib/v5/pkg/base"
	"github.com/bluenviron/gortsplib/v5/pkg/liberrors"

	"github.com/mobilestorm/mobilestorm/codec"
)

var errSilent = errors.New("no packets came")

// plainError is already fit to show to the operator.
type plainError struct{ error }

func is[T error](err error) bool {
	_, found := errors.AsType[T](err)
	return found
}

// statusOf is the RTSP status that caused err, or zero.
func statusOf(err error) base.StatusCode {
	refusal, _ := errors.AsType[liberrors.ErrClientBadStatusCode](err)
	return refusal.Code
}

// explain turns the end of a connection into one sentence for the operator. It does not wrap err,
// whose text may quote the address.
func explain(err error, target *url.URL) error {
	if is[plainError](err) {
		return err
	}
	if status := statusOf(err); target.User != nil && (status == base.StatusUnauthorized || status == base.StatusForbidden) {
		return fmt.Errorf("the camera at %s %w", target.Host, codec.ErrLoginRefused)
	}
	return fmt.Errorf("the camera at %s %s", target.Host, diagnose(err))
}

func diagnose(err error) string {
	network, _ := errors.AsType[net.Error](err)
	switch status := statusOf(err); {
	case status == base.StatusUnauthorized, status == base.StatusForbidden:
		return "needs a username and password"
	case is[liberrors.ErrClientAuthSetup](err):
		return "asks for a kind of login that is not supported; set it to digest or basic authentication"
	case status == base.StatusNotFound:
		return "has no stream at that path; look the path up in its manual"
	case status == base.StatusUnsupportedTransport:
		return "will send video over neither TCP nor UDP; turn on unicast in its settings"
	case status != 0:
		return fmt.Sprintf("refused with RTSP status %d; check the path, and that it has room for another viewer", status)
	case errors.Is(err, errSilent):
		return "accepted the request but sent no video; check for a firewall, or restart it"
	case is[*net.DNSError](err):
		return "cannot be found by that name; check the address"
	case errors.Is(err, syscall.ECONNREFUSED):
		return "refused the connection; check the port, and that RTSP is turned on"
	case errors.Is(err, syscall.EHOSTUNREACH), errors.Is(err, syscall.ENETUNREACH):
		return "cannot be reached; check that it is on and on this network"
	case is[*tls.CertificateVerificationError](err):
		return "has a certificate that this machine does not trust; install it, or use rtsp://"
	case is[liberrors.ErrClientTCPTimeout](err), is[liberrors.ErrClientUDPTimeout](err):
		return "stopped sending video"
	case is[liberrors.ErrClientRequestTimedOut](err), network != nil && network.Timeout():
		return "did not answer; check that it is on and on this network"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), network != nil:
		return "closed the connection"
	case is[liberrors.ErrClientSDPInvalid](err):
		return "offers no video track; check the path in its address"
	case strings.ContainsAny(err.Error(), "/?"): // It may be quoting the address.
		return "gave an answer that is not RTSP; check the port"
	default:
		return fmt.Sprintf("gave an answer that is not RTSP (%.100s); check the port", err)
	}
}
